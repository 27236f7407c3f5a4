import { runSteps } from "@terramox/acctest";
import { expect, onTestFinished, test, type TestContext } from "vitest";
import { KEY } from "../lifecycle/setup.js";
import { openTarget } from "../support/target.js";
import { block, Raw, terraform } from "../support/terraform.js";

async function open({ skip }: TestContext) {
  const target = await openTarget();
  onTestFinished(() => target.close());
  skip(target.template === undefined, "It needs TERRAMOX_ACC_TEMPLATE.");
  const tf = await terraform(target.provider(), { audited: target.sim });
  const [id, ...others] = await target.ids(4);
  const volume = (size: string, more = {}) => ({ datastore_id: target.storage, size, ...more });
  const base = {
    id,
    node_name: target.node,
    template_file_id: target.template,
    rootfs: volume("128M"),
    network_device: { net0: { bridge: target.bridge, ipv4: { address: "198.51.100.2/24" } } },
  };
  const container = (attributes = {}) => block('resource "proxmox_container" "a"', { ...base, ...attributes });
  const status = (vmid = id, node = target.node) => target.client.container(node, vmid).status();
  return { target, tf, id, others, volume, container, status };
}

test("a container starts, gains a mount, restarts once, moves to another node and is destroyed", async (context) => {
  const { target, tf, id, volume, container, status } = await open(context);
  const state = () => tf.state().values("proxmox_container.a");
  const created = {
    root_account: { keys: [KEY], password_wo: "hush hush" },
    wait_for: { ip: "ipv4", timeout: "1m" },
    description: "Ours",
  };
  await runSteps(tf, [{ config: container(created), warning: [] }]);
  expect(state()).toMatchObject({ status: "running", ipv4_addresses: { net0: ["198.51.100.2"] }, unprivileged: true });
  const { pid } = await status();

  const mounted = { ...created, cpu: { cores: 1 }, mount_point: { mp0: volume("64M", { path: "/srv" }) } };
  await runSteps(tf, [{ config: container(mounted), warning: [] }]);
  const { volume_id } = state().mount_point.mp0;
  await runSteps(tf, [{ config: container({ ...mounted, features: { nesting: true } }), warning: /restart/ }]);
  expect([state().pending_changes, (await status()).pid]).toEqual([["features"], pid]);

  const restarted = {
    ...created,
    reboot_after_update: true,
    mount_point: { mp1: { existing_volume: volume_id, path: "/data", size: "96M" } },
  };
  await runSteps(tf, [{ config: container(restarted), warning: /will be restarted/ }]);
  expect(await target.config(id)).toMatchObject({ mp1: `${volume_id},mp=/data,size=96M` });
  expect(state()).toMatchObject({ status: "running", pending_changes: [], unused_disks: [] });
  expect((await status()).pid).not.toBe(pid);

  if (target.otherNode !== undefined) {
    const moved = { ...restarted, node_name: target.otherNode, mount_point: null, delete_removed_disks: true };
    await runSteps(tf, [{ config: container(moved), warning: /restarted|freed|delet/ }]);
    expect([(await status(id, target.otherNode)).status, state().unused_disks]).toEqual(["running", []]);
  }
  await tf.destroy();
  expect(await target.client.cluster.isIdFree(id)).toBe(true);
});

test("three clones of a template are made at once, and one is imported", async (context) => {
  const { target, tf, others, volume, container, status } = await open(context);
  const clones = others.map((id, index) =>
    block(`resource "proxmox_cloned_container" "c${index}"`, {
      id,
      node_name: target.node,
      name: `clone-${index}`,
      clone: { source_vm_id: new Raw("proxmox_container.a.id") },
      rootfs: { size: "160M" },
      mount_point: { mp0: volume("32M", { path: `/data${index}` }) },
      power_state: index === 0 ? "running" : "stopped",
    }),
  );
  await runSteps(tf, [{ config: container({ template: true }) + clones.join(""), warning: [] }]);
  expect(await Promise.all(others.map(async (id) => (await status(id)).status))).toEqual([
    "running",
    "stopped",
    "stopped",
  ]);
  expect(await target.config(others[1])).toMatchObject({
    hostname: "clone-1",
    rootfs: expect.stringContaining("size=160M"),
  });

  const before = await target.config(others[0]);
  await tf.run(["state", "rm", "proxmox_cloned_container.c0"]);
  const imported = block("import", { to: new Raw("proxmox_cloned_container.c0"), id: String(others[0]) });
  await runSteps(tf, [{ config: container({ template: true }) + clones.join("") + imported, warning: [] }]);
  expect(await target.config(others[0])).toEqual(before);
  await tf.destroy();
});
