/* eslint-disable @typescript-eslint/explicit-module-boundary-types -- The types of state and plan are inferred from these. */
import * as a from "@terramox/attribute";
import { parseDeletion, whyNotDeletable } from "./deletions.js";
import type { GuestKind } from "./kind.js";

const { validators: v, types } = a;

export const DEFAULT_TIMEOUTS = { create: "30m", read: "5m", update: "30m", delete: "10m" } as const;

export const vmIdValidators = [v.integer(), v.range({ min: 100, max: 999_999_999 })];
const nodeName = v.matches(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/i, "must be the name of a node");

const flag = (description: string) => a.bool({ optional: true, description });

/** What Proxmox reports of a guest beside its config. */
export const observedAttributes = ({ noun, network }: GuestKind) => ({
  status: a.string({ computed: true, description: "`running` or `stopped`." }),
  current_node: a.string({ computed: true, description: `The node that the ${noun} is on.` }),
  pending_changes: a.list(types.string, {
    computed: true,
    description: "The Proxmox keys whose change waits for a restart.",
  }),
  unused_disks: a.list(types.string, {
    computed: true,
    description: `Detached volumes that the ${noun} still owns. Destroying the ${noun} frees them.`,
  }),
  ipv4_addresses: a.map(types.list(types.string), {
    computed: true,
    description: `The IPv4 addresses that ${network.source} last reported, by network slot.`,
  }),
  ipv6_addresses: a.map(types.list(types.string), {
    computed: true,
    description: `The IPv6 addresses that ${network.source} last reported, by network slot, without link-local ones.`,
  }),
});

const placementAttributes = ({ noun }: GuestKind) => ({
  id: a.number({
    optional: true,
    computed: true,
    validators: vmIdValidators,
    description: `The ${noun} ID; a free one is picked if omitted. No other change replaces the ${noun}.`,
  }),
  node_name: a.string({
    required: true,
    validators: [nodeName],
    description: `The node to run on. A change migrates the ${noun}.`,
  }),
  create_task: a.string({
    computed: true,
    description: `The Proxmox task that is still making the ${noun}, if its create was cut short. Otherwise null.`,
  }),
  existing_volumes: a.list(types.string, {
    computed: true,
    description: `The ${noun}'s own volumes that once came from \`existing_volume\`, or null. A replacement stops rather than free one.`,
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
    description: `Whether the ${noun} runs. If omitted, a new ${noun} is started once, and after that left as found.`,
  }),
});

/** Settings that live only in Terraform. Their defaults apply in code. */
const policyAttributes = ({ noun }: GuestKind) => ({
  keep_on_node: flag(
    `Migrates the ${noun} back when it is found on another node. If false, only editing \`node_name\` migrates. Defaults to true.`,
  ),
  reboot_after_update: flag(
    `Restarts the ${noun} once after an update that leaves changes pending. Defaults to false.`,
  ),
  delete_removed_disks: flag(
    "Frees the volume of a disk that is removed, instead of keeping it as an unused disk. Defaults to false.",
  ),
  stop_on_destroy: flag("Cuts the power at once on destroy, without asking the guest to shut down. Defaults to false."),
  purge_on_destroy: flag(`Takes the ${noun} out of backup jobs, replication and HA on destroy. Defaults to true.`),
  delete_unreferenced_disks_on_destroy: flag(
    `On destroy, also frees volumes that only bear the ${noun}'s ID. Defaults to false.`,
  ),
  timeouts: a.timeouts(DEFAULT_TIMEOUTS),
});

/** What every guest resource has beside its blocks and its `wait_for`. */
export const guestAttributes = (kind: GuestKind) => ({
  ...placementAttributes(kind),
  ...policyAttributes(kind),
  ...observedAttributes(kind),
});

/** What the `wait_for` of every kind has. */
export const waitForAttributes = ({ noun }: GuestKind) => ({
  ip: a.enumeration(["ipv4", "ipv6", "both"], {
    optional: true,
    description: `Waits for an address of this kind on one of the ${noun}'s network cards.`,
  }),
  timeout: a.duration({
    optional: true,
    description: 'How long to wait. Defaults to `"5m"`.',
  }),
});

/** What the `clone` of every kind has. */
export const cloneSourceAttributes = ({ noun }: GuestKind) => ({
  source_vm_id: a.number({
    optional: true,
    validators: vmIdValidators,
    description: `The template or ${noun} to copy.`,
  }),
  source_vm_name: a.string({
    optional: true,
    description: `Its name. Of several ${noun}s with that name, a template is taken, and of several templates the one on \`source_node_name\`, else on \`node_name\`.`,
  }),
  source_node_name: a.string({
    optional: true,
    validators: [nodeName],
    description: "Its node, which is found if omitted.",
  }),
  full: flag("Copies the disks. If false, they are linked to the template's. Defaults to true."),
  snapshot_name: a.string({ optional: true, description: "The snapshot to copy." }),
  target_datastore: a.string({ optional: true, description: "The storage for the disks of a full clone." }),
  bandwidth_limit: a.number({
    optional: true,
    validators: [v.integer(), v.range({ min: 0 })],
    description: "Limit on the copy's speed, in KiB/s.",
  }),
});

/** What a clone has beyond the attributes of its kind. */
export const cloneAttributes = <Source extends ReturnType<typeof cloneSourceAttributes>>(
  { noun, format }: GuestKind,
  source: Source,
) => ({
  clone: a.nested(source, {
    optional: true,
    validators: [v.exactlyOneOf("source_vm_id", "source_vm_name")],
    description: `What the ${noun} is copied from. It is needed to create the ${noun} and counts only then: \`-replace\` rebuilds.`,
  }),
  delete: a.set(types.string, {
    optional: true,
    validators: [v.each((text: string) => whyNotDeletable(format, parseDeletion(text)))],
    description:
      "Proxmox keys that must be absent, such as `net1` or `ide2`, or parts of them, such as `net0.tag`. A disk's data follows `delete_removed_disks`.",
  }),
  inherited_disks: a.map(types.string, {
    computed: true,
    description:
      `The ${noun}'s own volumes in slots that the configuration does not name, by slot. Destroying the ${noun} frees them. ` +
      'A volume is `""` while its copy is being made.',
  }),
});

export type GuestAttributes = ReturnType<typeof guestAttributes>;
export type WaitFor = a.State<ReturnType<typeof waitForAttributes>> & { readonly cloud_init?: boolean | null };
export type CloneSource = a.State<ReturnType<typeof cloneSourceAttributes>> & {
  readonly target_format?: string | null;
};

/** What the engine reads of the attributes that a kind declares by itself. Only a clone has the last three. */
interface OwnValues {
  readonly name?: string | null;
  readonly protection: boolean | null;
  readonly template: boolean | null;
  readonly wait_for: WaitFor | null;
  readonly clone?: CloneSource | null;
  readonly delete?: readonly string[] | null;
  readonly inherited_disks?: Readonly<Record<string, string>> | null;
}

export type GuestState = a.State<GuestAttributes> & OwnValues;
export type GuestPlan = a.Plan<GuestAttributes> & {
  readonly [Name in keyof OwnValues]: a.WithUnknowns<OwnValues[Name]>;
};

/** The time limit of an operation on a guest, in milliseconds. */
export function limitOf({ timeouts }: GuestState, operation: keyof typeof DEFAULT_TIMEOUTS): number | undefined {
  return a.parseDuration(timeouts?.[operation] ?? DEFAULT_TIMEOUTS[operation]);
}
