import { needs, needsAny, route } from "../../api/route.js";
import { fail } from "../../core/errors.js";
import { vmParams } from "../../schema/formats.js";
import { flag, required, text } from "../../schema/schema.js";
import { splitVolid } from "../../storage/volume.js";
import { startTask } from "../../tasks/tasks.js";
import { sectionToJson } from "../config/values.js";
import { drivesOf } from "../drives/drive.js";
import { checkStateCanBeSaved } from "../power/saved-state.js";
import { requestStart } from "../power/start.js";
import { checkLock, vmOf } from "../vm.js";
import { deleteSnapshot, rollBack, takeSnapshot } from "./operations.js";
import { hasFeature, snapshotName, snapshotOf } from "./snapshot.js";

const params = { ...vmParams, snapname: required(snapshotName) } as const;
const permission = needs("/vms/{vmid}", "VM.Snapshot");

export const snapshotRoutes = [
  route("GET /nodes/{node}/qemu/{vmid}/snapshot", {
    permission: needs("/vms/{vmid}", "VM.Audit"),
    protected: true,
    params: vmParams,
    handle(call) {
      const vm = vmOf(call);
      const { snapshots, values, digest } = vm.load();
      return [
        ...[...snapshots].map(([name, { snaptime = 0, vmstate, description = "", parent, snapstate }]) => {
          return { name, snaptime: Number(snaptime), vmstate: vmstate ? 1 : 0, description, parent, snapstate };
        }),
        { name: "current", digest, running: vm.running ? 1 : 0, description: "You are here!", parent: values.parent },
      ];
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/snapshot", {
    permission,
    params: { ...params, description: text, vmstate: flag },
    handle(call) {
      const { snapname } = call.params;
      const reserved = snapname === "current" ? snapname : /^pending$/i.test(snapname) ? "pending" : undefined;
      if (reserved) fail(`unable to use snapshot name '${reserved}' (reserved name)`);
      const vm = vmOf(call);
      const { values } = vm.load();
      if (call.params.vmstate) checkStateCanBeSaved(values);
      return startTask(vm, { type: "qmsnapshot", id: vm.vmid, paced: true }, (worker) =>
        takeSnapshot(vm, call.params, worker),
      );
    },
  }),
  route("GET /nodes/{node}/qemu/{vmid}/snapshot/{snapname}", {
    permission: "all",
    params,
    handle: () => [{ cmd: "rollback" }, { cmd: "config" }],
  }),
  route("DELETE /nodes/{node}/qemu/{vmid}/snapshot/{snapname}", {
    permission,
    params: { ...params, force: flag },
    handle: (call) =>
      startTask(call, { type: "qmdelsnapshot", id: call.params.vmid, paced: true }, (worker) =>
        deleteSnapshot(vmOf(call), call.params.snapname, worker),
      ),
  }),
  route("GET /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/config", {
    permission: needsAny("/vms/{vmid}", "VM.Snapshot", "VM.Snapshot.Rollback", "VM.Audit"),
    params,
    handle: (call) => sectionToJson(snapshotOf(vmOf(call).load(), call.params.snapname)),
  }),
  route("PUT /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/config", {
    permission,
    params: { ...params, description: text },
    async handle(call) {
      const { snapname, description } = call.params;
      if (description === undefined) return;
      const vm = vmOf(call);
      await vm.locked(() => {
        const config = vm.load();
        checkLock(config);
        snapshotOf(config, snapname).description = description;
        vm.save(config);
      });
    },
  }),
  route("POST /nodes/{node}/qemu/{vmid}/snapshot/{snapname}/rollback", {
    permission: needsAny("/vms/{vmid}", "VM.Snapshot", "VM.Snapshot.Rollback"),
    params: { ...params, start: flag },
    handle(call) {
      const { vmid, snapname, start } = call.params;
      const vm = vmOf(call);
      if (start) vm.caller.require(`/vms/${vmid}`, "VM.PowerMgmt");
      return startTask(vm, { type: "qmrollback", id: vmid, paced: true }, async (worker) => {
        await rollBack(vm, snapname, worker);
        if (start && !vm.running) requestStart(vm, { followsTask: true });
      });
    },
  }),
  route("GET /nodes/{node}/qemu/{vmid}/feature", {
    permission: needs("/vms/{vmid}", "VM.Audit"),
    protected: true,
    params: { ...vmParams, feature: { enum: ["snapshot", "clone", "copy"], required: true }, snapname: snapshotName },
    handle(call) {
      const { feature, snapname } = call.params;
      const vm = vmOf(call);
      const { storages, nodes } = vm.cluster;
      vm.requireOnNode();
      const config = vm.load();
      const values = snapname === undefined ? config.values : snapshotOf(config, snapname);
      const used = drivesOf(values).flatMap(([, { file }]) => splitVolid(file)?.storage ?? []);
      const reaches = (node: string, id: string): boolean =>
        storages.on(node).isEnabled(id) && (node === vm.node.name || storages.config(id).shared === true);
      return {
        hasFeature: hasFeature(vm, values, feature, snapname !== undefined) ? 1 : 0,
        nodes: [...nodes.keys()].filter((node) => used.every((id) => reaches(node, id))),
      };
    },
  }),
];
