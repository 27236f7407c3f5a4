import { createDriver } from "@terramox/framework/testing";
import { describe, expect, test } from "vitest";
import { createProvider } from "../../src/provider.js";
import { providerConfig } from "../support/cluster.js";
import { errorsOf, inProcess } from "../support/in-process.js";
import { seedWeb } from "./web-vm.js";

const PER_VM = "GET /nodes/*/qemu/*/*";
const idsOf = (found) => found.map(({ identity }) => identity.id);

/** A driver that shows each event of a listing as it arrives. */
function watched(sim, onEvent) {
  const server = createProvider();
  async function* listResource(request, signal) {
    for await (const event of server.listResource(request, signal)) {
      onEvent(event);
      yield event;
    }
  }
  return createDriver({ ...server, listResource }, { config: providerConfig(sim) });
}

async function cluster() {
  const context = await inProcess();
  const { sim } = context;
  sim.seed.vm(100, { name: "db", tags: "prod;db" });
  sim.seed.vm(101, { name: "golden", template: 1 }, { node: "pve3" });
  sim.seed.container(102);
  sim.seed.vm(103, {});
  seedWeb(sim, { tags: "Prod", agent: "1" });
  return context;
}

test("filters by node, pool, tag and template, and leaves containers out", async () => {
  const { core } = await cluster();
  const list = async (filters) => idsOf(await core.list("proxmox_vm", filters));
  expect((await core.list("proxmox_vm")).map(({ displayName }) => displayName)).toEqual([
    "db (pve/100)",
    "golden (pve3/101)",
    "VM 103 (pve/103)",
    "web (pve2/104)",
  ]);
  expect(await list({ node_name: "pve" })).toEqual([100, 103]);
  expect(await list({ pool_id: "pool1" })).toEqual([104]);
  expect(await list({ pool_id: "", template: false })).toEqual([100, 103]);
  expect(await list({ tags: ["PROD"] })).toEqual([100, 104]);
  expect(await list({ tags: ["prod", "db"] })).toEqual([100]);
  expect(await list({ template: true })).toEqual([101]);
});

test("a misspelt node or pool is an error, not an empty list", async () => {
  const { core } = await cluster();
  expect(await errorsOf(core.list("proxmox_vm", { node_name: "pve9" }))).toMatchObject([
    { detail: expect.stringContaining("only: pve, pve2, pve3") },
  ]);
  expect((await errorsOf(core.list("proxmox_vm", { pool_id: "pool9" })))[0].detail).toContain("pool9");
});

test("a new name and a new template show at once, though the cluster's list lags", async () => {
  const { sim, core } = await cluster();
  sim.clock.speed = 0;
  sim.vms.edit(100, { name: "renamed", template: "1" });
  expect(await sim.api("GET", "/cluster/resources")).toContainEqual(expect.objectContaining({ name: "db" }));
  const [first] = await core.list("proxmox_vm", { template: true });
  expect(first.displayName).toBe("renamed (pve/100)");
});

test("a listed state is the imported one, but for the guest's addresses", async () => {
  const { core } = await cluster();
  const [{ state }] = await core.list("proxmox_vm", { pool_id: "pool1" }, { includeState: true });
  const imported = await core.resource("proxmox_vm").import("104");
  expect(state).toEqual({ ...imported, ipv4_addresses: { net0: [] }, ipv6_addresses: { net0: [] } });
});

test("the VMs of a node that is down are listed, but not with their configuration", async () => {
  const { sim, core } = await cluster();
  sim.nodes.down("pve2", "proxy-stopped");
  expect(idsOf(await core.list("proxmox_vm"))).toEqual([100, 101, 103, 104]);
  expect(idsOf(await core.list("proxmox_vm", {}, { includeState: true }))).toEqual([100, 101, 103]);
});

test("a warning tells of the VMs that a limit or a node leaves out", async () => {
  const { sim } = await cluster();
  sim.nodes.down("pve2", "proxy-stopped");
  const warnings = [];
  const core = await watched(sim, ({ diagnostics }) => warnings.push(...diagnostics));
  await core.list("proxmox_vm", {}, { includeState: true, limit: 2 });
  expect(warnings).toMatchObject([
    { summary: "The node pve2 cannot be reached" },
    { summary: "Some VMs are left out", detail: expect.stringContaining("104") },
    { summary: "Only 2 of 3 VMs are listed" },
  ]);
});

test("a VM that is destroyed during the listing is left out", async () => {
  const { sim, core } = await cluster();
  sim.requests.before({ when: "GET */100/pending" }, () => sim.api("DELETE", "/nodes/pve/qemu/100"));
  expect(idsOf(await core.list("proxmox_vm", {}, { includeState: true }))).toEqual([101, 103, 104]);
});

describe("1,000 VMs", () => {
  async function large() {
    const context = await inProcess();
    context.sim.seed.vms(500, { running: true, config: () => ({ agent: 1 }) });
    context.sim.seed.vms(500, { node: "pve2" });
    return context;
  }

  test("take four requests, and one more each with their configuration", async () => {
    const { sim, core } = await large();
    expect(await core.list("proxmox_vm", {}, { limit: 1000 })).toHaveLength(1000);
    expect([sim.requests.all().length, sim.requests.all(PER_VM).length]).toEqual([4, 0]);
    sim.requests.clear();
    expect(await core.list("proxmox_vm", {}, { limit: 1000, includeState: true })).toHaveLength(1000);
    expect([sim.requests.all().length, sim.requests.all(PER_VM).length]).toEqual([1004, 1000]);
  });

  test("are read no further than the limit", async () => {
    const { sim, core } = await large();
    expect(idsOf(await core.list("proxmox_vm", {}, { limit: 3, includeState: true }))).toEqual([100, 101, 102]);
    expect(sim.requests.all(PER_VM)).toHaveLength(3);
  });

  test("stream: the first one arrives before more than a few are read", async () => {
    const { sim } = await large();
    let readBeforeFirst: number | undefined;
    const core = await watched(sim, () => (readBeforeFirst ??= sim.requests.all(PER_VM).length));
    await core.list("proxmox_vm", {}, { limit: 100, includeState: true });
    expect(readBeforeFirst).toBeLessThanOrEqual(8);
  });
});
