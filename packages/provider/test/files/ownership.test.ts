import { describe, expect, test } from "vitest";
import { errorOf, sha256, startCluster, startWeb } from "./cluster.js";

const ID = "local:iso/a.iso";

describe.each([
  ["proxmox_download_file", "url"],
  ["proxmox_file", "source"],
])("%s", (type, attribute) => {
  async function start() {
    const cluster = await startCluster();
    const { origin } = await startWeb({ "/a.iso": "ours", "/v2/a.iso": "newer" });
    const config = { node_name: "pve", datastore_id: "local", content_type: "iso", [attribute]: `${origin}/a.iso` };
    const stored = () => cluster.sim.volumes.get(ID)?.sha256;
    return { ...cluster, origin, config, stored, a: cluster.core.resource(type), b: cluster.core.resource(type) };
  }

  test("overwrites a file that it did not create only when told to", async () => {
    const { sim, config, stored, a } = await start();
    sim.seed.file(ID, "theirs");
    expect((await errorOf(a.apply(config))).detail).toMatch(/exists already.*overwrite_unmanaged/);
    expect([a.state, stored(), sim.requests.writes()]).toEqual([null, sha256("theirs"), []]);
    await a.apply({ ...config, overwrite_unmanaged: true });
    expect(stored()).toBe(sha256("ours"));
  });

  test("does not delete the file of its successor, even one of the same second and size", async () => {
    const { config, stored, a, b } = await start();
    await a.apply(config);
    await b.apply({ ...config, overwrite_unmanaged: true });
    expect((await a.destroy()).warnings).toMatchObject([{ summary: `${ID} on pve was left in place` }]);
    expect(stored()).toBe(sha256("ours"));
    await b.destroy();
    expect(stored()).toBeUndefined();
  });

  test("never comes to share a file with another resource, even one with the same checksum", async () => {
    const { config, stored, a, b } = await start();
    const same = { ...config, checksum: sha256("ours"), overwrite_unmanaged: true };
    for (const resource of [a, b, a]) await resource.apply(same);
    await b.destroy();
    expect(stored()).toBe(sha256("ours"));
  });

  test("replaces its own file when it is tainted", async () => {
    const { config, stored, a } = await start();
    await a.apply(config);
    a.taint();
    expect(await a.apply(config)).toMatchObject({ action: "replace", warnings: [] });
    expect(stored()).toBe(sha256("ours"));
  });

  test("leaves someone else's file when it is tainted", async () => {
    const { sim, config, stored, a } = await start();
    await a.apply(config);
    sim.seed.file(ID, "something else");
    a.taint();
    expect((await errorOf(a.apply(config))).detail).toContain("exists already");
    expect(stored()).toBe(sha256("something else"));
  });

  test("plans to restore a file that was replaced behind its back", async () => {
    const { sim, config, stored, a } = await start();
    await a.apply(config);
    sim.seed.file(ID, "something else");
    const summary = `${ID} on pve was changed outside this resource`;
    expect(await a.plan(config)).toMatchObject({ action: "update", warnings: [{ summary }] });
    await a.apply(config);
    expect([stored(), (await a.plan(config)).action]).toEqual([sha256("ours"), "no-op"]);
  });

  test("takes a change of mode for no change, and still deletes its file", async () => {
    const { sim, config, stored, a } = await start();
    await a.apply(config);
    await sim.clock.advance(60_000);
    sim.volumes.chmod(ID);
    expect(await a.plan(config)).toMatchObject({ action: "no-op", warnings: [] });
    await a.refresh();
    sim.requests.clear();
    await a.plan(config);
    expect(sim.requests.all()).toHaveLength(1);

    async function between() {
      await sim.clock.advance(60_000);
      sim.volumes.chmod(ID);
    }
    expect([(await a.destroy({ between })).warnings, stored()]).toEqual([[], undefined]);
  });

  test("does not overwrite a file that came after the plan", async () => {
    const { sim, origin, config, stored, a } = await start();
    await a.apply(config);
    const between = () => void sim.seed.file(ID, "someone else's");
    const { summary } = await errorOf(a.apply({ ...config, [attribute]: `${origin}/v2/a.iso` }, { between }));
    expect([summary, stored()]).toEqual([`${ID} on pve has changed since the plan`, sha256("someone else's")]);
  });

  test("is not replaced by a file of another name whose URL is dead", async () => {
    const { origin, config, stored, a } = await start();
    await a.apply(config);
    expect((await errorOf(a.apply({ ...config, [attribute]: `${origin}/b.iso` }))).detail).toMatch(/404.*-target/s);
    expect(stored()).toBe(sha256("ours"));
  });

  test("asks for no storage's status, which a dead NFS server would hold up", async () => {
    const { sim, config, a } = await start();
    await a.apply(config);
    await a.destroy();
    expect(sim.requests.all(/\/nodes\/\w+\/storage(\/[\w-]+\/status)?$/)).toEqual([]);
  });
});
