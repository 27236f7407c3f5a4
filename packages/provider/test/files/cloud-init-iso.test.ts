import { expect, test } from "vitest";
import { buildSeed } from "../../src/files/iso/seed.js";
import { errorOf, sha256, startCluster } from "./cluster.js";

const seed = {
  user_data: "#cloud-config\npassword: hush\n",
  meta_data: null,
  network_config: "version: 2",
  vendor_data: null,
};
const config = { node_name: "pve", datastore_id: "local", ...seed };

test("uploads the image under a name with its hash, and replaces it when the contents change", async () => {
  const { sim, core, files } = await startCluster();
  const iso = core.resource("proxmox_cloud_init_iso");
  const { state } = await iso.apply(config);
  const { image, hash } = buildSeed(seed);
  expect(state?.id).toMatch(new RegExp(`^local:iso/cloud-init-${hash}-\\w{8}\\.iso$`));
  expect(sim.volumes.get(String(state?.id))?.sha256).toBe(sha256(image));
  expect((await iso.plan(config)).action).toBe("no-op");
  expect((await iso.apply({ ...config, timeouts: { read: "1m" } })).state?.id).toBe(state?.id);

  const changed = await iso.apply({ ...config, user_data: "#cloud-config" });
  expect([changed.action, await files()]).toEqual(["replace", [changed.state?.id]]);
  await sim.api("DELETE", `/nodes/pve/storage/local/content/${changed.state?.id}`);
  expect((await iso.plan(config)).action).toBe("create");
});

test("two with equal contents do not share a file", async () => {
  const { core, files } = await startCluster();
  const [a, b] = [core.resource("proxmox_cloud_init_iso"), core.resource("proxmox_cloud_init_iso")];
  await a.apply(config);
  await b.apply(config);
  await a.destroy();
  expect(await files()).toEqual([b.state?.id]);
});

test("one whose answer is lost is not orphaned", async () => {
  const { sim, core, files } = await startCluster();
  const iso = core.resource("proxmox_cloud_init_iso");
  sim.timing.tasks = { imgcopy: 300 };
  sim.clock.speed = 1;
  sim.faults.inject("dropped-answer", { when: "POST */upload" });
  expect((await errorOf(iso.apply(config))).detail).not.toMatch(/hush/);
  await sim.tasks.idle();
  await iso.apply(config);
  expect(await files()).toEqual([iso.state?.id]);
});

test("one without contents, or on a storage without ISOs, is refused", async () => {
  const iso = (await startCluster()).core.resource("proxmox_cloud_init_iso");
  expect((await errorOf(iso.plan({ node_name: "pve", datastore_id: "local" }))).detail).toMatch(/user_data/);
  expect((await errorOf(iso.apply({ ...config, datastore_id: "data" }))).detail).toMatch(/does not allow "iso"/);
});

test("user data that cloud-init would ignore gets a warning, which does not quote it", async () => {
  const iso = (await startCluster()).core.resource("proxmox_cloud_init_iso");
  const warningsOf = async (user_data: string) => JSON.stringify((await iso.plan({ ...config, user_data })).warnings);
  expect(await warningsOf(`---\n${seed.user_data}`)).toMatch(/^(?!.*hush).*must be its first line/);
  expect(await warningsOf("H4sIAAAAAAAA")).toMatch(/gzip in base64/);
  for (const fine of [seed.user_data, "---\nversion: v1alpha1\n"]) expect(await warningsOf(fine)).toBe("[]");
});
