import { expect, test } from "vitest";
import { classify } from "./classify.js";
import { isPveError, PveError } from "./error.js";

test.each([
  ["Configuration file 'nodes/pve/qemu-server/100.conf' does not exist", "vm_not_found"],
  ["unable to find configuration file for VM 100 on node 'pve'", "vm_not_found"],
  ["unable to create VM 100 - VM 100 already exists on node 'pve2'", "id_taken"],
  ["unable to create VM 100 - CT 100 already exists on node 'pve'", "id_taken"],
  ["unable to create VM 102: config file already exists", "id_taken"],
  ["unable to open file '/etc/pve/nodes/pve/qemu-server/102.conf.tmp.7' - File exists", "id_taken"],
  ["close (rename) atomic file '/etc/pve/nodes/pve/qemu-server/102.conf' failed: File exists", "id_taken"],
  ["VM is locked (backup)", "vm_locked", { lock: "backup" }],
  ["unable to create VM 100 - can't lock file '/var/lock/pve-manager/pve-storage-local' - got timeout", "lock_timeout"],
  ["clone failed: cfs-lock 'storage-nfs' error: got lock request timeout", "lock_timeout", { lock: "storage-nfs" }],
  ["checksum mismatch (file change by other user?)", "conflict"],
  ["detected modified configuration - file changed by other user? Try again.", "conflict"],
  ["checksum mismatch: got 'ab' != expect 'cd'", undefined],
  ["cluster not ready - no quorum?", "no_quorum"],
  ["unable to open file '/etc/pve/nodes/pve2/qemu-server/100.conf.tmp.7' - Permission denied", "no_quorum"],
  ["only root can set 'affinity' config", "root_only"],
  ["Only root can pass arbitrary filesystem paths. at /usr/share/perl5/PVE/Storage.pm line 6.", "root_only"],
  ["Permission check failed", "forbidden"],
  ["Permission check failed (pool 'nosuch' does not exist)", "not_found"],
  [
    "unable to create VM 100 - 403 Permission check failed (/storage/local, Datastore.Audit|Datastore.AllocateSpace)",
    "forbidden",
    { permission: { path: "/storage/local", privileges: ["Datastore.Audit", "Datastore.AllocateSpace"] } },
  ],
  ["can't remove drive 'scsi0' - protection mode enabled", "protected"],
  ["QEMU guest agent is not running", "agent_not_running"],
  ["No QEMU guest agent configured", "agent_not_configured"],
  ["VM 100 is not running", "vm_not_running"],
  ["VM 100 not running", "vm_not_running"],
  ["VM 100 already running", "vm_running"],
  ["VM 100 is running - destroy failed", "vm_running"],
  ["refusing to override existing file '/var/lib/vz/template/iso/a.iso'", "already_exists"],
  ["disk image '/var/lib/vz/images/100/vm-100-cloudinit.qcow2' already exists", "already_exists"],
  ["unable to create VM 100 - volume 'local:iso/nosuch.iso' does not exist", "not_found"],
  ["volume_size_info on 'local:iso/nosuch.iso' failed - no format", "not_found"],
  ["VM quit/powerdown failed - got timeout", undefined],
  [
    "400 Parameter verification failed. net1: hotplug problem - still busy in guest?",
    "hotplug_failed",
    { parameters: { net1: "hotplug problem - still busy in guest?" } },
  ],
])("%s is %s", (...[text, code, details]) => {
  expect(classify(text)).toMatchObject({ code, ...details });
});

test.each([
  [{ cores: "value must have a minimum value of 1" }, "invalid_parameter"],
  [{ name: "invalid format - got 'VM is locked (backup)'" }, "invalid_parameter"],
  [{ hostpci0: "only root@pam can set 'romfile' option" }, "root_only"],
  [{ net1: "hotplug problem - error on hot-unplugging device 'net1'" }, "hotplug_failed"],
  [{ vmid: "VM 100 already exists" }, "id_taken"],
])("the rejected parameters %j are %s", (parameters, code) => {
  expect(classify("Parameter verification failed.", parameters)).toEqual({ code, parameters });
});

test("errors are recognised by code, also from another copy of the package", () => {
  expect(isPveError(new PveError("conflict", ""), "vm_locked", "conflict")).toBe(true);
  expect(isPveError(new PveError("conflict", ""), "vm_locked")).toBe(false);
  expect(isPveError({ [Symbol.for("@terramox/pve-client/PveError")]: true, code: "tls" }, "tls")).toBe(true);
  expect([null, "tls", new Error(), { code: "tls" }].some((other) => isPveError(other))).toBe(false);
});
