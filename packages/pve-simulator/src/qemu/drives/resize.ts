import { needs, route } from "../../api/route.js";
import { fail } from "../../core/errors.js";
import { vmParams } from "../../schema/formats.js";
import { flag } from "../../schema/schema.js";
import { startTask } from "../../tasks/tasks.js";
import { parseSize } from "../schema/formats.js";
import { driveKeys } from "../schema/slots.js";
import { checkDigest, checkLock, requireRootFor, vmOf } from "../vm.js";
import { driveOrBlank, isCdrom, printDrive } from "./drive.js";

/** Everything but the parameters is checked inside the task, even whether the VM exists. */
export const resizeRoute = route("PUT /nodes/{node}/qemu/{vmid}/resize", {
  permission: needs("/vms/{vmid}", "VM.Config.Disk"),
  params: {
    ...vmParams,
    disk: { enum: driveKeys, required: true },
    size: { pattern: /^\+?\d+(\.\d+)?[KMGT]?$/, required: true },
    digest: { maxLength: 40 },
    skiplock: flag,
  },
  handle(call) {
    const { vmid, disk, size, digest, skiplock } = call.params;
    const vm = vmOf(call);
    requireRootFor(vm.caller, { skiplock });
    return startTask(vm, { type: "resize", id: vmid }, () =>
      vm.locked(() => {
        const config = vm.load();
        checkDigest(config, digest);
        if (!skiplock) checkLock(config);
        const drive = driveOrBlank(disk, config.values[disk] ?? fail(`disk '${disk}' does not exist`));
        const { storage } = vm.cluster.storages.parse(drive.file);
        if (isCdrom(drive)) fail("you can't resize a cdrom");
        vm.caller.require(`/storage/${storage}`, "Datastore.AllocateSpace");

        const current = vm.storage.activate(drive.file).size;
        const wanted = (parseSize(size.replace("+", "").trim()) ?? 0) + (size.startsWith("+") ? current : 0);
        if (wanted < current) fail("shrinking disks is not supported");
        if (wanted === current) return;
        vm.storage.resize(drive.file, wanted);
        config.values[disk] = printDrive({ ...drive, size: String(wanted) });
        vm.save(config);
      }),
    );
  },
});
