import type { DataSource, ListResource, Resource } from "@terramox/framework";
import type { Ownership } from "@terramox/vm-subblocks";
import type { Connection } from "../connection/index.js";
import { takeOver } from "../guest/adopt/take-over.js";
import { guestDataSource } from "../guest/data-source.js";
import { guestList } from "../guest/list.js";
import { guestResource } from "../guest/resource.js";
import { tidyConfig } from "./adopt/generated-config.js";
import { vmSources } from "./adopt/take-over.js";
import { cloneAttributes, identityAttributes, vmAttributes, type VmAttributes } from "./model/schema.js";
import { vm } from "./vm.js";

function resource(ownership: Ownership, schema: VmAttributes, description: string): Resource<Connection, VmAttributes> {
  return guestResource(vm, {
    ownership,
    schema,
    description,
    adopt: (context) => takeOver(vm, vmSources, context, ownership, schema),
    generateConfig: ({ config }) => tidyConfig(config),
  });
}

export const vmResource = (): Resource<Connection, VmAttributes> =>
  resource(
    "full",
    vmAttributes(),
    "A virtual machine that the configuration describes in full: what the VM has and the configuration lacks is removed.",
  );

export const clonedVmResource = (): Resource<Connection, VmAttributes> =>
  resource(
    "opt-in",
    { ...vmAttributes(), ...cloneAttributes() },
    "A copy of a template or of another VM. Only what the configuration names is managed; the rest is inherited and never touched.",
  );

export const vmDataSource = (): DataSource<Connection> =>
  guestDataSource(vm, "One virtual machine or template, with every block that `proxmox_vm` has.", identityAttributes());

export const vmList = (): ListResource<Connection> =>
  guestList(
    vm,
    vmResource(),
    "The VMs and templates that match every filter that is given, by ID. Containers are left out, " +
      "and so are VMs on which the credentials lack `VM.Audit`. Needs Terraform 1.14.",
  );
