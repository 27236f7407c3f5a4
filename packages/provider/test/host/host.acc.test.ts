import { findCli, runSteps } from "@terramox/acctest";
import { expect, test, type TestContext } from "vitest";
import { storageType } from "../../src/storage/types.js";
import { openTarget } from "../support/target.js";
import { block, raw, terraform } from "../support/terraform.js";

// What tells users whether their cluster works. Nothing here looks into the simulator.

const cli = await findCli();
const MIB = 1024 ** 2;

async function open({ onTestFinished }: TestContext) {
  const target = await openTarget();
  onTestFinished(() => target.close());
  const { client, node, storage, image } = target;
  const tf = await terraform(target.provider(), { audited: target.sim });
  return {
    target,
    tf,
    /** A small VM. Without an image it has no system, and each shutdown takes a minute. */
    small: (size: string, datastore_id = storage) => ({
      node_name: node,
      memory: { size: 128 },
      scsi_hardware: "virtio-scsi-pci",
      boot_order: ["scsi0"],
      stop_on_destroy: true,
      disk: { scsi0: { datastore_id, size, import_from: image } },
    }),
    status: (id: number, at = node) => client.vm(at, id).status(),
    /** Checks that the storage has made at least `mib` of a volume, and little more. */
    async expectSize(volume: string, mib: number, at = node) {
      const surplus = (await target.sizeOf(volume, at)) / MIB - mib;
      expect(surplus, volume).toBeGreaterThanOrEqual(0);
      expect(surplus, volume).toBeLessThanOrEqual(16);
    },
    /** Every volume of an ID, on the storages and nodes under test. */
    async volumesOf(vmid: number) {
      const places = [node, target.otherNode].flatMap((at) =>
        [storage, target.otherStorage].flatMap((id) => (at && id ? client.storage(at, id) : [])),
      );
      const lists = await Promise.all(places.map((place) => place.volumes({ vmid, content: "images" })));
      return [...new Set(lists.flat().map(({ id }) => id))];
    },
  };
}

const vm = (attributes: object) => block('resource "proxmox_vm" "a"', attributes);

test("a VM starts, takes devices and grows while it runs, restarts only if allowed, and stops", async (context) => {
  const { target, tf, small, status, expectSize, volumesOf } = await open(context);
  const [id] = await target.ids(1);
  await runSteps(tf, [{ config: vm({ id, ...small("128M") }), warning: [] }]);
  const { pid } = await status(id);
  expect(pid).toBeDefined();

  const plugged = {
    id,
    ...small("128M"),
    disk: { ...small("256M").disk, scsi1: { datastore_id: target.storage, size: "129M" } },
    network_device: { net0: { bridge: target.bridge } },
  };
  await runSteps(tf, [{ config: vm(plugged), state: { "proxmox_vm.a": { pending_changes: [] } }, warning: [] }]);
  const { scsi0, scsi1 } = tf.state().values("proxmox_vm.a").disk;
  await expectSize(scsi0.volume_id, 256);
  await expectSize(scsi1.volume_id, 129);

  tf.write(vm({ ...plugged, network_device: { net0: { bridge: target.bridge, mtu: 65520 } } }));
  await tf.apply({ error: /MTU/ });
  await runSteps(tf, [{ config: vm({ ...plugged, memory: { size: 192 } }), warning: /restart/ }]);
  expect([(await status(id)).pid, tf.state().values("proxmox_vm.a").pending_changes]).toEqual([pid, ["memory"]]);

  const restarted = { ...plugged, memory: { size: 256 }, reboot_after_update: true };
  await runSteps(tf, [
    { config: vm(restarted), state: { "proxmox_vm.a": { pending_changes: [], status: "running" } } },
  ]);
  expect((await status(id)).pid).not.toBe(pid);
  await runSteps(tf, [{ config: vm({ ...restarted, power_state: "stopped" }) }]);
  expect((await status(id)).status).toBe("stopped");
  await tf.destroy();
  expect(await volumesOf(id)).toEqual([]);
});

test("an uploaded image becomes a template, whose clones start with a cloud-init ISO", async (context) => {
  const { target, tf, status, expectSize, volumesOf } = await open(context);
  const { client, node, storage, fileStorage } = target;
  context.skip(fileStorage === undefined, "It needs TERRAMOX_ACC_FILE_STORAGE.");
  const files = client.storage(node, fileStorage);
  const name = target.name("");
  let seed: unknown;
  const ours = async () => (await files.volumes()).map(({ id }) => id).filter((id) => id.includes(name) || id === seed);
  target.defer(`${name}.raw and its cloud-init ISO`, async () => {
    for (const id of await ours()) await files.deleteVolume(id);
  });
  const [templateId, ...ids] = await target.ids(3);
  const { type } = (await client.cluster.storages()).find(({ id }) => id === storage);
  const canLink = storageType({ type, hasVolumeChains: false, usesKernelRbd: false })?.linksFrom.includes("template");

  const place = { node_name: node, datastore_id: fileStorage };
  const clone = (id: number, full: boolean) =>
    block(`resource "proxmox_cloned_vm" "vm${id}"`, {
      id,
      node_name: node,
      stop_on_destroy: true,
      clone: { source_vm_id: raw("proxmox_vm.a.id"), full },
      disk: { scsi0: { size: "256M" } },
      cdrom: { ide0: { file_id: raw("proxmox_cloud_init_iso.a.id") } },
    });
  tf.write({ "disk.raw": "x".repeat(MIB) });
  const config = [
    block('resource "proxmox_file" "a"', {
      ...place,
      content_type: "import",
      source: "disk.raw",
      file_name: `${name}.raw`,
    }),
    block('resource "proxmox_cloud_init_iso" "a"', { ...place, user_data: "#cloud-config" }),
    vm({
      id: templateId,
      node_name: node,
      template: true,
      memory: { size: 128 },
      disk: { scsi0: { datastore_id: storage, size: "128M", import_from: raw("proxmox_file.a.id") } },
    }),
    clone(ids[0], true),
    clone(ids[1], !canLink),
  ];
  // The provider process is shared, and does not run in the workspace.
  await runSteps(tf, [{ config: config.join("").replace('"disk.raw"', 'abspath("disk.raw")'), warning: [] }]).finally(
    () => {
      seed = tf.state().values("proxmox_cloud_init_iso.a").id;
    },
  );
  expect(await ours()).toHaveLength(2);
  for (const id of ids) {
    expect((await status(id)).status).toBe("running");
    await expectSize(tf.state().values(`proxmox_cloned_vm.vm${id}`).disk.scsi0.volume_id, 256);
  }
  await tf.destroy();
  expect([...(await ours()), ...(await Promise.all([templateId, ...ids].map(volumesOf))).flat()]).toEqual([]);
});

test("a running VM that was made by hand is adopted as it is, and then takes actions", async (context) => {
  const { target, tf, status } = await open(context);
  const { client, node, storage, bridge, otherNode } = target;
  const [id] = await target.ids(1);
  const byHand = client.vm(node, id);
  await byHand.create({
    name: target.name("web"),
    memory: 128,
    net0: `virtio,bridge=${bridge}`,
    ide2: `${storage}:cloudinit`,
    ciuser: "a",
  });
  await byHand.start();
  const [before, { pid }] = [await target.config(id), await status(id)];

  tf.write(block("import", { to: raw("proxmox_vm.a"), id: String(id) }));
  await tf.generateConfig();
  expect((await tf.apply()).actions).toEqual({ "proxmox_vm.a": "import" });
  await tf.expectEmptyPlan();
  expect([await target.config(id), (await status(id)).pid]).toEqual([before, pid]);
  if (!cli.supports("actions")) return;

  async function invoke(type: string, settings: object) {
    tf.write({ "action.tf": `action "${type}" "a" {\n${block("config", { vm_id: id, ...settings })}}\n` });
    await tf.run(["apply", "-auto-approve", `-invoke=action.${type}.a`]);
  }
  await invoke("proxmox_vm_power", { operation: "stop" });
  expect((await status(id)).status).toBe("stopped");
  if (otherNode !== undefined) {
    await invoke("proxmox_vm_migrate", { node_name: otherNode });
    expect((await status(id, otherNode)).status).toBe("stopped");
  }
  await invoke("proxmox_vm_snapshot", { name: "before" });
  expect((await client.vm(otherNode ?? node, id).snapshots()).map(({ name }) => name)).toContain("before");
});

test("a running VM moves to another storage and another node, and comes back stopped", async (context) => {
  const { target, tf, small, status, expectSize, volumesOf } = await open(context);
  const { node, storage, otherNode = node, otherStorage = storage } = target;
  context.skip(otherNode === node && otherStorage === storage, "It needs TERRAMOX_ACC_OTHER_NODE or _OTHER_STORAGE.");
  const [id] = await target.ids(1);

  for (const [node_name, datastore_id, power_state] of [
    [node, storage, "running"],
    [node, otherStorage, "running"],
    [otherNode, storage, "running"],
    [node, otherStorage, "stopped"],
  ]) {
    const wanted = { node_name, power_state, initialization: { datastore_id }, reboot_after_update: true };
    await runSteps(tf, [{ config: vm({ id, ...small("128M", datastore_id), ...wanted }) }]);
    expect((await status(id, node_name)).status).toBe(power_state);
    expect((await volumesOf(id)).map((volume) => volume.split(":")[0])).toEqual([datastore_id, datastore_id]);
    await expectSize(tf.state().values("proxmox_vm.a").disk.scsi0.volume_id, 128, node_name);
  }
  await tf.destroy();
  expect(await volumesOf(id)).toEqual([]);
});
