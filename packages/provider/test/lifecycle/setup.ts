import { formatPath, type Diagnostic } from "@terramox/protocol/values";
import { converge, errorsOf, inProcess } from "../support/in-process.js";

export const GIB = 1024 ** 3;
export const KEY =
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBTHao2c2i6OS+mlRM9szS1VOyLeKTLlBDVmFIpS42mw alice@example.test";

export const disk = (size: number | string, more = {}) => ({ datastore_id: "local", size: String(size), ...more });

export const say = ({ summary, detail, path = [] }: Diagnostic) => `${formatPath(path)}: ${summary}: ${detail}`;

type World = Awaited<ReturnType<typeof inProcess>>;

/** A resource whose configuration a test edits attribute by attribute. */
export function manage(world: World, initial: Record<string, unknown>, type = "proxmox_vm", core = world.core) {
  const resource = core.resource(type);
  let config = { node_name: "pve", ...initial };
  return {
    resource,
    get state() {
      return resource.state;
    },
    /** Applies an edit, checks that the next plan is empty, and gives the writes and the warnings. */
    async apply(edit = {}) {
      world.writes();
      const { warnings, action, planned } = await converge(resource, (config = { ...config, ...edit }));
      return { writes: world.writes(), warnings: warnings.map(say), action, planned };
    },
    async plan(edit = {}) {
      const plan = await resource.plan({ ...config, ...edit });
      return { ...plan, warnings: plan.warnings.map(say) };
    },
    /** The errors of a plan that must fail. */
    refused: async (edit = {}) => (await errorsOf(resource.plan({ ...config, ...edit }))).map(say),
    /** The errors of an apply that must fail. */
    failed: async (edit = {}) => (await errorsOf(resource.apply({ ...config, ...edit }))).map(say),
  };
}

/** A cluster with VM 100, made from `config`. */
export async function withVm(config = {}, options = {}) {
  const world = await inProcess(options);
  const vm = manage(world, config);
  const created = await vm.apply();
  const stored = (id = 100) => world.sim.vms.get(id);
  const identity = (slot: string, id = 100) => world.sim.volumes.of(id, slot).identity;
  const edit = (params: Record<string, unknown>) =>
    world.sim.api("PUT", `/nodes/${stored().node}/qemu/100/config`, params);
  return { ...world, world, vm, created, stored, identity, edit };
}
