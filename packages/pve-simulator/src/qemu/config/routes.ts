import { needs, route } from "../../api/route.js";
import { failParameters } from "../../core/errors.js";
import { vmParams } from "../../schema/formats.js";
import { flag } from "../../schema/schema.js";
import { snapshotName, snapshotOf } from "../snapshots/snapshot.js";
import { vmOf } from "../vm.js";
import type { VmConfig } from "./file.js";
import { entriesOf, isTrue, sectionToJson, toJson, type Values } from "./values.js";

/** What `cipassword` reads as. */
export const mask = "**********";

export const configRoutes = [
  route("GET /nodes/{node}/qemu/{vmid}/config", {
    permission: needs("/vms/{vmid}", "VM.Audit"),
    params: { ...vmParams, current: flag, snapshot: snapshotName },
    handle(call) {
      const { current, snapshot } = call.params;
      if (snapshot !== undefined && current) {
        const conflict = "cannot use 'snapshot' parameter with 'current'";
        failParameters({ snapshot: conflict, current: conflict });
      }
      const config = vmOf(call).load();
      const values =
        snapshot !== undefined ? snapshotOf(config, snapshot) : current ? config.values : withPending(config);
      if (isTrue(values.cipassword)) values.cipassword = mask;
      return { ...sectionToJson(values), digest: config.digest };
    },
  }),
  route("GET /nodes/{node}/qemu/{vmid}/pending", {
    permission: needs("/vms/{vmid}", "VM.Audit"),
    params: vmParams,
    handle(call) {
      const { values, pending, deletes, digest } = vmOf(call).load();
      if (values.cipassword !== undefined) values.cipassword = mask;
      if (pending.cipassword !== undefined) pending.cipassword = `${mask} `;
      const item = (key: string, value?: string, next?: string): object => ({
        key,
        value: value === undefined ? undefined : toJson(key, value),
        pending: next === undefined ? undefined : toJson(key, next),
        delete: value !== undefined && deletes.has(key) ? (deletes.get(key) ? 2 : 1) : undefined,
      });
      return [
        ...entriesOf({ ...values, digest }).map(([key, value]) => item(key, value, pending[key])),
        ...entriesOf(pending).flatMap(([key, next]) => (key in values ? [] : [item(key, undefined, next)])),
        ...[...deletes.keys()].flatMap((key) => (key in values ? [] : [{ key, delete: 2 }])),
      ];
    },
  }),
];

/** A value of `0` outlives its pending deletion here, because Proxmox tests it for truth. */
function withPending({ values, pending, deletes }: VmConfig): Values {
  const merged = { ...values, ...pending };
  for (const key of deletes.keys()) if (isTrue(merged[key])) delete merged[key];
  return merged;
}
