import { needs, needsAny, route } from "../../api/route.js";
import { configId, listOf, storageId, vmParams } from "../../schema/formats.js";
import { flag, required } from "../../schema/schema.js";
import type { Options } from "../../schema/verify.js";
import { silent } from "../../tasks/task.js";
import { awaitBriefly } from "../../tasks/tasks.js";
import { settableKeys } from "../schema/keys.js";
import { vmOf, type Vm } from "../vm.js";
import { applyUpdate } from "./apply.js";
import { prepareUpdate, type UpdateParams } from "./prepare.js";

const areas = ["Disk", "CDROM", "CPU", "Memory", "Network", "HWType", "Options", "Cloudinit"];
const permission = needsAny("/vms/{vmid}", ...areas.map((area) => `VM.Config.${area}`));
const keyList = { format: listOf(configId) };

const params = {
  ...vmParams,
  delete: keyList,
  revert: keyList,
  digest: { maxLength: 40 },
  force: { ...flag, requires: "delete" },
  skiplock: flag,
} as const;

function updateNow(vm: Vm, updateParams: UpdateParams, options: Options): Promise<void> {
  const update = prepareUpdate(vm, updateParams, options);
  return vm.locked(() => applyUpdate(vm, update, silent));
}

export const updateRoutes = [
  route("PUT /nodes/{node}/qemu/{vmid}/config", {
    permission,
    params,
    options: settableKeys,
    handle: (call) => updateNow(vmOf(call), call.params, call.options),
  }),
  route("POST /nodes/{node}/qemu/{vmid}/config", {
    permission,
    params: {
      ...params,
      background_delay: { type: "integer", minimum: 1, maximum: 30 },
      "import-working-storage": { format: storageId },
    },
    options: settableKeys,
    handle(call) {
      const vm = vmOf(call);
      const update = prepareUpdate(vm, call.params, call.options);
      const task = vm.cluster.tasks.start(vm, { type: "qmconfig", id: vm.vmid, paced: true }, (worker) =>
        vm.locked(() => worker.work().then(() => applyUpdate(vm, update, worker))),
      );
      const delay = call.params.background_delay;
      if (delay === undefined) return task.upid;
      return awaitBriefly(vm.cluster.clock, task, delay, `failed to update VM ${vm.vmid}: `);
    },
  }),
  route("PUT /nodes/{node}/qemu/{vmid}/unlink", {
    permission: needs("/vms/{vmid}", "VM.Config.Disk"),
    params: { ...vmParams, idlist: required(keyList), force: flag },
    handle: (call) => updateNow(vmOf(call), { delete: call.params.idlist, force: call.params.force }, new Map()),
  }),
];
