import { knownAfterApply, type TestConfig } from "@terramox/framework/testing";
import { expect, test, vi } from "vitest";
import { converge, errorsOf, inProcess } from "../support/in-process.js";
import { grantsOf, toPrivileges } from "./documented.js";
import { spoilEachRequest } from "./lose.js";

vi.mock("node:timers/promises", () => import("../faults/short-pauses.js"));

const config = { node_name: "pve", datastore_id: "local-lvm", name: "data", size: "1" };
const ID = "local-lvm:vm-999999999-data";
const VM = "/nodes/pve/qemu/100";

async function start(base: TestConfig = config) {
  const world = await inProcess();
  const { sim } = world;
  const disk = world.core.resource("proxmox_disk");
  const id = String((await converge(disk, base)).state?.id);
  world.writes();
  const sizeOf = async (node = "pve") =>
    ((await sim.api("GET", `/nodes/${node}/storage/${base.datastore_id}/content/${id}`)) as { size: number }).size /
    2 ** 30;
  const attach = (vmid = 100, node = "pve") => sim.api("POST", `/nodes/${node}/qemu`, { vmid, scsi1: id });
  return { ...world, disk, id, sizeOf, attach };
}

test.each([
  [{}, ID],
  [{ datastore_id: "data", format: "qcow2", owner_id: 9999 }, "data:9999/vm-9999-data.qcow2"],
  [
    { datastore_id: "shared", name: null, size: "1025M" },
    expect.stringMatching(/^shared:999999999\/vm-999999999-disk-\d{9}\.raw$/),
  ],
  [{ size: "1025M" }, ID],
])("%j is allocated, imported, listed and freed", async (more, expected) => {
  const wanted = { ...config, ...more };
  const { sim, core, disk, id, writes } = await start(wanted);
  expect(id).toEqual(expected);
  expect(
    (await errorsOf(core.resource("proxmox_disk").apply({ ...wanted, name: String(disk.state?.name) })))[0].detail,
  ).toContain(`id = "pve/${id}"`);

  const found = await core.list("proxmox_disk", { owner_id: disk.state?.owner_id as number }, { includeState: true });
  for (const by of [id, `pve/${id}`, disk.identity as TestConfig]) {
    const imported = core.resource("proxmox_disk");
    expect([await imported.import(by)]).toEqual(found.map(({ state }) => state));
    await converge(imported, wanted);
  }
  expect(writes()).toEqual([]);
  await disk.destroy();
  expect(sim.volumes.get(id, "pve")).toBeUndefined();
});

test("another spelling is no change, and a volume that was deleted outside is made again", async () => {
  const { sim, disk, sizeOf } = await start();
  expect((await disk.plan({ ...config, size: "1024M", name: null, format: "raw" })).action).toBe("no-op");
  await sim.api("DELETE", `/nodes/pve/storage/local-lvm/content/${ID}`);
  expect([(await converge(disk, config)).action, await sizeOf()]).toEqual(["create", 1]);
});

test.each([
  { size: "512M" },
  { datastore_id: "data" },
  { format: "qcow2" },
  { name: "other" },
  { owner_id: 9999 },
  { node_name: "pve2" },
])("the edit %j is refused, also if it is known only at apply", async (edit) => {
  const { disk, writes } = await start();
  const [[name, value]] = Object.entries(edit);
  expect(await errorsOf(disk.plan({ ...config, ...edit }))).toMatchObject([{ path: [name] }]);
  expect(await errorsOf(disk.apply({ ...config, [name]: knownAfterApply(value) }))).toMatchObject([{ path: [name] }]);
  expect(writes()).toEqual([]);
});

test("it grows only through a guest that has it attached, and through the one that runs", async () => {
  const shared = { ...config, datastore_id: "shared" };
  const { sim, disk, attach, sizeOf, writes } = await start(shared);
  const larger = { ...shared, node_name: "pve3", size: "2" };
  expect(await errorsOf(disk.plan(larger))).toMatchObject([
    { summary: expect.stringContaining("no guest has it"), path: ["size"] },
  ]);
  await Promise.all([attach(100), attach(101, "pve2")]);
  await sim.api("POST", "/nodes/pve2/qemu/101/status/start");
  await converge(disk, larger);
  expect(sim.requests.writes().map(({ path }) => path)).toEqual(["/nodes/pve2/qemu/101/resize"]);
  expect([writes().length, await sizeOf()]).toEqual([1, 2]);
});

test("growth outside is a warning in the plan, so that it does not block a destroy", async () => {
  const { sim, disk, attach, writes } = await start();
  await attach();
  await sim.api("PUT", `${VM}/resize`, { disk: "scsi1", size: "3G" });
  expect((await disk.plan(config)).warnings).toMatchObject([{ summary: `${ID} has grown outside Terraform` }]);
  expect((await errorsOf(disk.apply(config)))[0].detail).toContain('Set size to "3G"');
  expect([(await disk.plan({ ...config, size: "3" })).action, writes()]).toEqual(["no-op", []]);
});

test("it never grows another volume that has taken its slot", async () => {
  const { sim, disk, attach } = await start();
  await attach();
  sim.requests.before({ when: "PUT */resize" }, () => sim.api("POST", `${VM}/config`, { scsi1: "local-lvm:1" }));
  await errorsOf(disk.apply({ ...config, size: "2" }));
  expect(sim.vms.get(100).config.scsi1).toContain("size=1G");
});

test.each(["attached", "in a snapshot"])("it is not freed while it is %s", async (how) => {
  const { sim, disk, attach, writes } = await start();
  await attach();
  if (how === "in a snapshot") {
    await sim.api("POST", `${VM}/snapshot`, { snapname: "before" });
    await sim.api("PUT", `${VM}/config`, { delete: "scsi1" });
  }
  expect(await errorsOf(disk.destroy())).toMatchObject([{ summary: `${ID} is attached to VM 100` }]);
  expect([writes(), disk.state?.id]).toEqual([[], ID]);
});

test("a guest's volume is neither made nor imported, and a name on two nodes needs its node", async () => {
  const { sim, core } = await start();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:1" });
  const other = core.resource("proxmox_disk");
  for (const attempt of [
    () => other.apply({ ...config, owner_id: 100 }),
    () => other.import("local-lvm:vm-100-disk-0"),
  ]) {
    expect(await errorsOf(attempt())).toMatchObject([{ summary: "A volume of ID 100 belongs to guest 100" }]);
  }
  await core.resource("proxmox_disk").apply({ ...config, node_name: "pve2" });
  expect(await errorsOf(other.import(ID))).toMatchObject([{ detail: `Name the node, as in pve2/${ID}.` }]);
});

test.each([
  [{ datastore_id: "nosuch" }, "datastore_id"],
  [{ datastore_id: "isos" }, "datastore_id"],
  [{ format: "qcow2" }, "format"],
  [{ size: "0" }, "size"],
  [{ name: "vm-9999-data" }, "name"],
  [{ name: "cloudinit" }, "name"],
  [{ name: "../data" }, "name"],
])("%j is refused at %s", async (more, name) => {
  const { core, writes } = await inProcess();
  expect([await errorsOf(core.resource("proxmox_disk").apply({ ...config, ...more })), writes()]).toMatchObject([
    [{ path: [name] }],
    [],
  ]);
});

test("a volume that is hidden from the token is not gone", async () => {
  const { sim, disk, connect } = await start();
  const hidden = (await connect(sim.access.addToken({ "/storage": ["Datastore.AllocateSpace"] }))).resource(
    "proxmox_disk",
  );
  hidden.load(disk.state!);
  expect((await errorsOf(hidden.refresh()))[0].detail).toContain("Grant");
});

/** Allocates, grows and frees a disk. */
async function live(
  { sim }: Awaited<ReturnType<typeof inProcess>>,
  disk: Parameters<typeof converge>[0],
  between?: () => unknown,
) {
  await disk.apply(config, { between });
  expect(sim.volumes.all(999_999_999)).toHaveLength(1);
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi1: ID });
  await disk.apply({ ...config, size: "2" }, { between });
  expect(sim.vms.get(100).config.scsi1).toContain("size=2G");
  await sim.api("DELETE", VM);
  await disk.destroy({ between });
  expect(sim.volumes.all(999_999_999)).toEqual([]);
}

test.each(["dropped-answer", "reset"] as const)(
  "it is allocated, grown and freed with a %s at each request",
  async (fault) => {
    const world = await inProcess();
    const armed: { hits: number }[] = [];
    await live(world, world.core.resource("proxmox_disk"), () => {
      world.sim.faults.clear();
      armed.push(spoilEachRequest(world.sim, fault));
    });
    expect(armed.map(({ hits }) => hits > 0)).toEqual([true, true, true]);
  },
);

const grants = grantsOf((type) => type === "proxmox_disk");

test.each([undefined, ...grants])("it needs the documented privileges: without %j", async (missing) => {
  const world = await inProcess();
  const token = world.sim.access.addToken(toPrivileges(grants.filter((grant) => grant !== missing)));
  const lived = live(world, (await world.connect(token)).resource("proxmox_disk"));
  await (missing ? errorsOf(lived) : lived);
});

test("a larger volume that takes the disk's name after the plan is not freed", async () => {
  const { sim, disk, sizeOf } = await start();
  const content = "/nodes/pve/storage/local-lvm/content";
  async function between() {
    await sim.api("DELETE", `${content}/${ID}`);
    await sim.api("POST", content, { vmid: 999999999, filename: "vm-999999999-data", size: "9G" });
  }
  const [{ summary }] = await errorsOf(disk.destroy({ between }));
  expect([summary, await sizeOf()]).toEqual([`${ID} has changed since the plan`, 9]);
});
