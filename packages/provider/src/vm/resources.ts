import type { Resource } from "@terramox/framework";
import { provider, type Connection } from "../connection/index.js";
import { cloneAttributes, vmAttributes, type VmAttributes } from "./model/schema.js";
import { defineVm } from "./resource.js";

export const vmResource = (): Resource<Connection, VmAttributes> =>
  provider.resource(
    defineVm(
      "full",
      vmAttributes(),
      "A virtual machine that the configuration describes in full: what the VM has and the configuration lacks is removed.",
    ),
  );

export const clonedVmResource = (): Resource<Connection, VmAttributes> =>
  provider.resource(
    defineVm(
      "opt-in",
      { ...vmAttributes(), ...cloneAttributes() },
      "A copy of a template or of another VM. Only what the configuration names is managed; the rest is inherited and never touched.",
    ),
  );
