import { describe, expect, test } from "vitest";
import { cluster, countCalls, createVms, launched, NODES, planUnchanged } from "./setup.js";

const CONFIG = "GET /nodes/*/qemu/*/pending";
const STATUS = "GET /nodes/*/qemu/*/status/current";
const NODE_LIST = "GET /nodes/*/qemu";
const CLUSTER_LIST = "GET /cluster/resources";

/** What nine VMs on three nodes cost. It is exact, so it also rules out the slow listing of a storage's disks. */
const NINE_VMS = { [CONFIG]: 9, [NODE_LIST]: 3, [STATUS]: 1, [CLUSTER_LIST]: 1 };

describe("a plan with no change", () => {
  test("asks once for each VM and node, and logs in once", async () => {
    const sim = await cluster();
    const vms = await createVms(sim, 9, (index) => ({ pool_id: index % 2 ? "pool1" : null }));

    await planUnchanged(sim, vms, "token");
    expect(countCalls(sim)).toEqual(NINE_VMS);

    await planUnchanged(sim, vms, "root");
    expect(countCalls(sim)).toEqual({ ...NINE_VMS, "POST /access/ticket": 1 });
  });

  test("asks the agent only of a VM that has one and runs", async () => {
    const sim = await cluster();
    const vms = await createVms(sim, 9, (index) => ({
      agent: { enabled: index < 6 },
      power_state: index < 2 ? "stopped" : "running",
    }));
    await planUnchanged(sim, vms);
    expect(countCalls(sim)).toEqual({ ...NINE_VMS, "GET /nodes/*/qemu/*/agent/network-get-interfaces": 4 });
  });

  test("receives no more bytes for each VM in a larger cluster", async () => {
    const sim = await cluster();
    const bytesEach = async (vms: Awaited<ReturnType<typeof createVms>>) => {
      await planUnchanged(sim, vms);
      return sim.requests.all().reduce((sum, { bytes }) => sum + bytes, 0) / vms.length;
    };
    const few = await createVms(sim, 6);
    const amongFew = await bytesEach(few);
    const amongMany = await bytesEach([...few, ...(await createVms(sim, 18))]);
    expect(amongMany / amongFew).toBeLessThan(1.05);
  });

  test("lists no node for one VM among 5,000", async () => {
    const sim = await cluster();
    const vms = await createVms(sim, 1);
    for (const node of NODES) sim.seed.vms(1667, { node, config: () => "name: other\n" });
    await planUnchanged(sim, vms);
    expect(countCalls(sim)).toEqual({ [CONFIG]: 1, [STATUS]: 1, [CLUSTER_LIST]: 1 });
  });

  test("lists only the nodes that have one of its VMs", async () => {
    const sim = await cluster();
    await planUnchanged(sim, await createVms(sim, 3, () => ({ node_name: "pve2" })));
    expect(sim.requests.all("GET */qemu").map(({ path }) => path)).toEqual(["/nodes/pve2/qemu"]);
  });
});

test("data sources share the lists of the resources", async () => {
  const sim = await cluster();
  const vms = await createVms(sim, 9);
  const { core, load } = await launched(sim);
  await Promise.all(
    vms.map((vm, index) =>
      index < 4 ? load(vm).plan(vm.config) : core.readDataSource("proxmox_vm", { id: 100 + index }),
    ),
  );
  expect(countCalls(sim)).toEqual(NINE_VMS);
});
