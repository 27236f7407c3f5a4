import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findCli, runSteps } from "@terramox/acctest";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { openTarget } from "../support/target.js";
import { block, Raw, terraform } from "../support/terraform.js";
import { KEY } from "./setup.js";

const cli = await findCli();
// For a child of a nested attribute, OpenTofu and Terraform 1.11 point at the whole resource.
const pointsIntoNested = cli.kind === "terraform" && cli.version.localeCompare("1.15", "en", { numeric: true }) >= 0;

async function open() {
  const target = await openTarget();
  onTestFinished(() => target.close());
  const tf = await terraform(target.provider(), { audited: target.sim });
  const [id, other] = await target.ids(2);
  const base = { node_name: target.node, power_state: "stopped" };
  const vm = (attributes = {}) => block('resource "proxmox_vm" "a"', { id, ...base, ...attributes });
  const disk = (size: unknown, more = {}) => ({ datastore_id: target.storage, size, ...more });
  return { target, tf, id, other, base, vm, disk };
}

test("net32 and a shrinking disk each give one clear error, and nothing is written", async () => {
  const { target, tf, id, vm, disk } = await open();
  await runSteps(tf, [{ config: vm({ disk: { scsi0: disk(2) } }) }]);
  const before = await target.config(id);
  for (const [attributes, attribute, words] of [
    [{ disk: { scsi0: disk(2) }, network_device: { net32: {} } }, "network_device", /net32.*net0.*net31/],
    [{ disk: { scsi0: disk(1) } }, pointsIntoNested ? "disk" : undefined, /2G.*1G/],
  ]) {
    tf.write(vm(attributes));
    const { errors } = await tf.apply({ error: { attribute, detail: words } });
    expect(errors).toHaveLength(1);
    expect(errors[0].detail).not.toMatch(/\n\s+at /);
  }
  expect(await target.config(id)).toEqual(before);
});

test("an id that is not known until the apply costs no VM, and another one replaces it in the next", async () => {
  const { target, tf, id, other, vm, disk } = await open();
  const config = (input: object) =>
    block('resource "terraform_data" "ipam"', { input }) +
    vm({ id: new Raw("terraform_data.ipam.output.id"), disk: { scsi0: disk(1) } });
  await runSteps(tf, [{ config: config({ id }) }]);
  const before = await target.config(id);
  await runSteps(tf, [{ config: config({ id, note: "changed" }), warning: /id of VM \d+ is not known yet/ }]);
  tf.write(config({ id: other }));
  await tf.apply({ error: /inconsistent final plan/ });
  expect(await target.config(id)).toEqual(before);
  expect((await tf.apply()).actions).toEqual({ "proxmox_vm.a": "replace" });
  expect(await target.config(other)).toHaveProperty("scsi0");
});

test("a write-only password under ignore_changes gives an empty plan", async () => {
  const { target, tf, id, vm } = await open();
  const initialization = { datastore_id: target.storage, user_account: { username: "a", password_wo: "hush" } };
  const config = vm({ initialization }).replace(/}\n$/, "  lifecycle { ignore_changes = [initialization] }\n}\n");
  await runSteps(tf, [{ config }]);
  await tf.expectEmptyPlan();
  expect(await target.config(id)).toHaveProperty("cipassword");
});

test("what people really type gives an empty second plan", async () => {
  const { target, tf, id, vm, disk } = await open();
  tf.write({ "key.pub": `# my laptop\r\n${KEY}\r\n` });
  const config = vm({
    tags: ["Web", "DB"],
    description: new Raw("<<-EOT\r\n    Cafe\u0301 🙂\r\n    second line\r\n  EOT\r"),
    disk: { scsi0: disk("1g"), scsi1: disk("1GiB"), scsi2: disk(0.5) },
    network_device: { net0: { bridge: target.bridge, mac_address: "bc:24:11:0a:0b:0c" } },
    initialization: { datastore_id: target.storage, user_account: { keys: [new Raw('file("key.pub")')] } },
  });
  await runSteps(tf, [{ config, warning: [] }]);
  expect(await target.config(id)).toMatchObject({
    description: expect.stringMatching(/^Café 🙂\r?\nsecond line$/),
    sshkeys: encodeURIComponent(KEY),
    scsi2: expect.stringContaining("size=512M"),
  });
});

test("a disk grows, changes its slot and is detached, and the template that is left can be cloned", async () => {
  const { target, tf, id, other, base, vm, disk } = await open();
  await runSteps(tf, [{ config: vm({ disk: { scsi0: disk(1), scsi1: disk(1) } }) }]);
  const { scsi0, scsi1 } = tf.state().values("proxmox_vm.a").disk;
  const reslotted = { disk: { virtio0: { existing_volume: scsi0.volume_id, size: 2 } }, boot_order: ["virtio0"] };
  await runSteps(tf, [{ config: vm(reslotted), warning: /scsi1 .* will be detached/ }]);
  expect(await target.config(id)).toMatchObject({
    virtio0: `${scsi0.volume_id},size=2G`,
    unused0: scsi1.volume_id,
    boot: "order=virtio0",
  });

  const clone = {
    id: other,
    ...base,
    clone: { source_vm_id: new Raw("proxmox_vm.a.id") },
    disk: { virtio0: { size: 3 } },
  };
  await runSteps(tf, [
    { config: vm({ ...reslotted, template: true }) + block('resource "proxmox_cloned_vm" "b"', clone) },
  ]);
  expect((await target.config(id)).virtio0).toContain(`base-${id}-disk-`);
  expect((await target.config(other)).virtio0).toMatch(new RegExp(`vm-${other}-disk-.*size=3G`));
  await tf.destroy({ warning: /frees its unused disks/ });
  expect(await target.client.cluster.isIdFree(id)).toBe(true);
});

test("ignore_changes keeps an edit made outside", async () => {
  const { target, tf, id, vm, disk } = await open();
  const config = (name: string) =>
    vm({ name, cpu: { cores: 1 }, disk: { scsi0: disk(1) } }).replace(
      /\}\n$/,
      "  lifecycle { ignore_changes = [cpu, disk] }\n}\n",
    );
  await runSteps(tf, [{ config: config("a") }]);
  await target.client.vm(target.node, id).update({ cores: 2 });
  await target.client.vm(target.node, id).resize("scsi0", "2G");
  await runSteps(tf, [{ config: config("b") }]);
  expect(await target.config(id)).toMatchObject({ name: "b", cores: "2" });
});

test.runIf(cli.supports("writeOnly"))(
  "the write-only password reaches the server, and neither the state nor a plan file",
  async () => {
    const { target, tf, id, vm } = await open();
    const password = "correct-horse-battery";
    const user_account = { password_wo: new Raw("var.password"), password_wo_version: 1 };
    tf.write(
      block('variable "password"', { ephemeral: true }) +
        vm({ initialization: { datastore_id: target.storage, user_account } }),
    );
    const options = { env: { TF_VAR_password: password } };
    await tf.run(["plan", "-out=saved.plan"], options);
    const planned = Object.values(unzipSync(readFileSync(join(tf.directory, "saved.plan")))).map((file) =>
      Buffer.from(file).toString(),
    );
    await tf.run(["apply", "saved.plan"], options);

    expect(
      await target.client.request("GET", `/nodes/${target.node}/qemu/${id}/cloudinit/dump`, { type: "user" }),
    ).toContain(password);
    expect(planned.join()).toContain("password_wo_version");
    expect(planned.join() + tf.state().text).not.toContain(password);
    await tf.expectEmptyPlan(options);
  },
);
