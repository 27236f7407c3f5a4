/* eslint-disable @typescript-eslint/explicit-module-boundary-types -- The types of state and plan are inferred from these. */
import * as a from "@terramox/attribute";
import * as guest from "../../guest/model/attributes.js";
import type { Situation } from "../../guest/run/situation.js";
import { vmBlocks, vmKind } from "./kind.js";

/** What Proxmox reports only of a VM. */
export const identityAttributes = () => ({
  vmgenid: a.string({ computed: true, description: "The VM generation ID, which a snapshot's rollback renews." }),
  smbios_uuid: a.string({
    computed: true,
    description: "The SMBIOS UUID, whether it was generated or `smbios` sets it.",
  }),
});

export const waitFor = (description: string) =>
  a.nested(
    {
      ...guest.waitForAttributes(vmKind),
      cloud_init: a.bool({
        optional: true,
        description:
          "Waits until cloud-init has finished. Needs the `VM.GuestAgent.Unrestricted` privilege, or on 8.4 `VM.Monitor`.",
      }),
    },
    { optional: true, description },
  );

export const vmAttributes = () => ({
  ...vmBlocks.resourceSchema(),
  ...guest.guestAttributes(vmKind),
  ...identityAttributes(),
  wait_for: waitFor(
    "What to wait for, through the guest agent, after the provider starts the VM. A wait that runs out is a warning.",
  ),
});

export const cloneAttributes = () =>
  guest.cloneAttributes(vmKind, {
    ...guest.cloneSourceAttributes(vmKind),
    target_format: a.enumeration(["raw", "qcow2", "vmdk"], {
      optional: true,
      description: "The format for the disks of a full clone.",
    }),
  });

export type VmAttributes = ReturnType<typeof vmAttributes>;
type CloneAttributes = ReturnType<typeof cloneAttributes>;

/** The state of either resource. Only `proxmox_cloned_vm` has `clone` and `delete`. */
export type VmState = a.State<VmAttributes> & Partial<a.State<CloneAttributes>>;
export type VmPlan = a.Plan<VmAttributes> & Partial<a.Plan<CloneAttributes>>;
export type VmSituation = Situation<VmState, VmPlan>;
