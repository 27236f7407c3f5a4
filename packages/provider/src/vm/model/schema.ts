/* eslint-disable @typescript-eslint/explicit-module-boundary-types -- The types of state and plan are inferred from these. */
import * as a from "@terramox/attribute";
import { keySpec } from "@terramox/pve-client/config";
import { blockSchemas } from "./blocks.js";

const { validators: v, types } = a;

export const vmIdValidators = [v.integer(), v.range({ min: 100, max: 999_999_999 })];
const nodeName = v.matches(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/i, "must be the name of a node");

/** What Proxmox reports of a VM beside its config. */
export const observedAttributes = () => ({
  status: a.string({ computed: true, description: "`running` or `stopped`." }),
  current_node: a.string({ computed: true, description: "The node that the VM is on." }),
  vmgenid: a.string({ computed: true, description: "The VM generation ID, which a snapshot's rollback renews." }),
  pending_changes: a.list(types.string, {
    computed: true,
    description: "The Proxmox keys whose change waits for a restart.",
  }),
  unused_disks: a.list(types.string, {
    computed: true,
    description: "Detached volumes that the VM still owns. Destroying the VM frees them.",
  }),
  ipv4_addresses: a.map(types.list(types.string), {
    computed: true,
    description: "The IPv4 addresses that the guest agent reports, by network slot.",
  }),
  ipv6_addresses: a.map(types.list(types.string), {
    computed: true,
    description: "The IPv6 addresses that the guest agent reports, by network slot, without link-local ones.",
  }),
});

const placementAttributes = () => ({
  id: a.number({
    optional: true,
    computed: true,
    validators: vmIdValidators,
    description: "The VM ID; a free one is picked if omitted. No other change replaces the VM.",
  }),
  node_name: a.string({
    required: true,
    validators: [nodeName],
    description: "The node to run on. A change migrates the VM.",
  }),
  pool_id: a.string({
    optional: true,
    computed: true,
    validators: [v.matches(/^([\w.-]+(\/[\w.-]+)*)?$/, "must be the name of a pool")],
    description: 'The resource pool; `""` leaves it. Left as found if omitted.',
  }),
  power_state: a.string({
    optional: true,
    computed: true,
    validators: [v.oneOf("running", "stopped")],
    description: "Whether the VM runs. If omitted, a new VM is started once, and after that left as found.",
  }),
});

const flag = (description: string) => a.bool({ optional: true, description });

/** Settings that live only in Terraform. Their defaults apply in code. */
const policyAttributes = () => ({
  keep_on_node: flag(
    "Migrates the VM back when it is found on another node. If false, only editing `node_name` migrates. Defaults to true.",
  ),
  reboot_after_update: flag("Restarts the VM once after an update that leaves changes pending. Defaults to false."),
  delete_removed_disks: flag(
    "Frees the volume of a disk that is removed, instead of keeping it as an unused disk. Defaults to false.",
  ),
  stop_on_destroy: flag("Cuts the power at once on destroy, without asking the guest to shut down. Defaults to false."),
  purge_on_destroy: flag("Takes the VM out of backup jobs, replication and HA on destroy. Defaults to true."),
  delete_unreferenced_disks_on_destroy: flag(
    "On destroy, also frees volumes that only bear the VM's ID. Defaults to false.",
  ),
  wait_for: a.nested(
    {
      ip: a.string({
        optional: true,
        validators: [v.oneOf("ipv4", "ipv6", "both")],
        description: "Waits for an address of this kind on one of the VM's network cards.",
      }),
      cloud_init: flag("Waits until cloud-init has finished. Needs the `VM.GuestAgent.Unrestricted` privilege."),
      timeout: a.string({
        optional: true,
        validators: [v.duration()],
        description: 'How long to wait. Defaults to `"5m"`.',
      }),
    },
    {
      optional: true,
      description:
        "What to wait for, through the guest agent, after the provider starts the VM. A wait that runs out is a warning.",
    },
  ),
  timeouts: a.timeouts(DEFAULT_TIMEOUTS),
});

export const DEFAULT_TIMEOUTS = { create: "30m", read: "5m", update: "30m", delete: "10m" } as const;

const deletable = v.rule(
  "must be a Proxmox config key such as `net1`, other than `unusedN`, `lock`, `template` and `protection`",
  (key: string) => keySpec(key) !== undefined && !/^(unused\d+|lock|template|protection|vmgenid)$/.test(key),
);

export const cloneAttributes = () => ({
  clone: a.nested(
    {
      source_vm_id: a.number({
        optional: true,
        validators: vmIdValidators,
        description: "The template or VM to copy.",
      }),
      source_vm_name: a.string({
        optional: true,
        description: "Its name. Of several VMs with that name, exactly one must be a template.",
      }),
      source_node_name: a.string({
        optional: true,
        validators: [nodeName],
        description: "Its node, which is found if omitted.",
      }),
      full: flag("Copies the disks. If false, they are linked to the template's. Defaults to true."),
      snapshot_name: a.string({ optional: true, description: "The snapshot to copy." }),
      target_datastore: a.string({ optional: true, description: "The storage for the disks of a full clone." }),
      target_format: a.string({
        optional: true,
        validators: [v.oneOf("raw", "qcow2", "vmdk")],
        description: "The format for the disks of a full clone.",
      }),
      bandwidth_limit: a.number({
        optional: true,
        validators: [v.integer(), v.range({ min: 0 })],
        description: "Limit on the copy's speed, in KiB/s.",
      }),
    },
    {
      optional: true,
      validators: [v.exactlyOneOf("source_vm_id", "source_vm_name")],
      description:
        "What the VM is copied from. It is needed to create the VM and counts only then: `-replace` rebuilds.",
    },
  ),
  delete: a.set(types.string, {
    optional: true,
    validators: [v.each(deletable)],
    description:
      "Proxmox keys that must be absent, such as `net1` or `ide2`. A disk's data follows `delete_removed_disks`.",
  }),
});

export const vmAttributes = () => ({
  ...blockSchemas(),
  ...placementAttributes(),
  ...policyAttributes(),
  ...observedAttributes(),
});

export type VmAttributes = ReturnType<typeof vmAttributes>;
type CloneAttributes = ReturnType<typeof cloneAttributes>;

/** The state of either resource. Only `proxmox_cloned_vm` has `clone` and `delete`. */
export type VmState = a.State<VmAttributes> & Partial<a.State<CloneAttributes>>;
export type VmPlan = a.Plan<VmAttributes> & Partial<a.Plan<CloneAttributes>>;
export type CloneSource = NonNullable<a.State<CloneAttributes>["clone"]>;
