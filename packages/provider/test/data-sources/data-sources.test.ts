import { describe, expect, test } from "vitest";
import { errorOf, startCluster } from "../files/cluster.js";

describe("proxmox_vms", () => {
  async function start() {
    const cluster = await startCluster(1);
    const { sim, core } = cluster;
    sim.seed.vm(1000, { name: "web", tags: "prod;web" }, { node: "pve2", running: true });
    sim.seed.vm(101, { name: "web", tags: "web" }, { pool: "pool1" });
    sim.seed.vm(102, { cores: "1" });
    sim.seed.container(103);
    // The cluster's list does not know this one's name or template flag yet.
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 104, name: "debian", template: 1 });
    const list = async (filter = {}) => (await core.readDataSource("proxmox_vms", filter)).vms as { id: number }[];
    return { ...cluster, list };
  }

  test("lists VMs by ID, with a request for each node that has any", async () => {
    const { sim, list } = await start();
    expect(await list()).toEqual([
      { id: 101, name: "web", node_name: "pve", pool_id: "pool1", status: "stopped", tags: ["web"], template: false },
      { id: 102, name: null, node_name: "pve", pool_id: null, status: "stopped", tags: [], template: false },
      { id: 104, name: "debian", node_name: "pve", pool_id: null, status: "stopped", tags: [], template: true },
      {
        id: 1000,
        name: "web",
        node_name: "pve2",
        pool_id: null,
        status: "running",
        tags: ["prod", "web"],
        template: false,
      },
    ]);
    expect(sim.requests.all()).toHaveLength(4);
  });

  test("applies every filter", async () => {
    const { list } = await start();
    const cases = [
      [{ node_name: "pve2" }, [1000]],
      [{ node_name: "pve3" }, []],
      [{ tags: ["WEB", "prod"] }, [1000]],
      [{ pool_id: "pool1" }, [101]],
      [{ pool_id: "" }, [102, 104, 1000]],
      [{ template: true, name: "debian" }, [104]],
      [{ template: false }, [101, 102, 1000]],
      [{ name: "web", node_name: "pve" }, [101]],
    ] as const;
    for (const [filter, ids] of cases)
      expect(
        (await list(filter)).map(({ id }) => id),
        JSON.stringify(filter),
      ).toEqual(ids);
  });

  test("refuses a node or a pool that does not exist", async () => {
    const { list } = await start();
    expect((await errorOf(list({ node_name: "pve9" }))).detail).toMatch(/no node "pve9", only: pve, pve2, pve3/);
    expect((await errorOf(list({ pool_id: "nosuch" }))).detail).toMatch(/pool 'nosuch' does not exist/);
  });

  test("keeps the VMs of a node that is down, without asking it", async () => {
    const { sim, list } = await start();
    sim.nodes.down("pve2", "silent");
    expect(await list({ name: "web" })).toMatchObject([
      { id: 101, status: "stopped" },
      { id: 1000, status: "unknown" },
    ]);
    expect(sim.requests.all("GET /nodes/pve2/*")).toEqual([]);
  });
});

test("proxmox_nodes", async () => {
  const { sim, core } = await startCluster();
  sim.nodes.down("pve3");
  expect(await core.readDataSource("proxmox_nodes")).toMatchObject({
    names: ["pve", "pve2", "pve3"],
    nodes: [{ name: "pve", online: true, cpu_count: 16 }, { online: true }, { online: false }],
  });
});

test("proxmox_datastores", async () => {
  const { core } = await startCluster();
  const { datastores } = await core.readDataSource("proxmox_datastores", { node_name: "pve2", content_type: "images" });
  expect(datastores).toMatchObject([
    { id: "data", content_types: ["images"], shared: false, active: true, space_total: expect.any(Number) },
    { id: "local" },
    { id: "local-lvm", type: "lvmthin" },
    { id: "shared", shared: true },
  ]);
  expect((await errorOf(core.readDataSource("proxmox_datastores", { node_name: "nosuch" }))).detail).toMatch(
    /name is spelled/,
  );
});

test("proxmox_version", async () => {
  const { core } = await startCluster();
  expect(await core.readDataSource("proxmox_version")).toMatchObject({ version: "9.2.11", release: "9.2" });
});
