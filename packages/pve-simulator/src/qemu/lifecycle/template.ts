import { needs, route } from "../../api/route.js";
import { fail } from "../../core/errors.js";
import { vmParams } from "../../schema/formats.js";
import { splitVolid } from "../../storage/volume.js";
import { startTask } from "../../tasks/tasks.js";
import type { VmConfig } from "../config/file.js";
import { drivesOf, isCdrom, printDrive } from "../drives/drive.js";
import { makeBase } from "../drives/volumes.js";
import { driveKeys } from "../schema/slots.js";
import { checkLock, isTemplate, vmOf, type Vm } from "../vm.js";

export const templateRoute = route("POST /nodes/{node}/qemu/{vmid}/template", {
  permission: needs("/vms/{vmid}", "VM.Allocate"),
  params: { ...vmParams, disk: { enum: driveKeys } },
  handle(call) {
    const { disk } = call.params;
    const vm = vmOf(call);
    const loadChecked = (): VmConfig => {
      const config = vm.load();
      checkLock(config);
      if (config.snapshots.size > 0) fail("unable to create template, because VM contains snapshots");
      if (isTemplate(config) && disk === undefined) fail("you can't convert a template to a template");
      if (vm.running) fail("you can't convert a VM to template if VM is running");
      return config;
    };
    loadChecked();
    return startTask(vm, { type: "qmtemplate", id: vm.vmid }, () =>
      vm.locked(() => {
        const config = loadChecked();
        config.values.template = "1";
        vm.save(config);
        return convertDisks(vm, config, disk);
      }),
    );
  },
});

/** Turns the VM's disks, or only one of them, into base volumes. */
export async function convertDisks(vm: Vm, config: VmConfig, only?: string): Promise<void> {
  for (const [key, drive] of drivesOf(config.values)) {
    if (isCdrom(drive) || key !== (only ?? key)) continue;
    if (!splitVolid(drive.file) || !vm.storage.supports("template", drive.file)) continue;
    config.values[key] = printDrive({ ...drive, file: await makeBase(vm, drive.file) });
    vm.save(config);
  }
}
