import { createDriver, type TestConfig } from "@terramox/framework/testing";
import type { Simulator } from "@terramox/pve-simulator";
import { expect, onTestFinished } from "vitest";
import { createProvider } from "../../src/provider.js";
import { providerConfig, startCluster, type Login } from "../support/cluster.js";

export const NODES = ["pve", "pve2", "pve3"];

/** A VM's configuration, with what the state file holds of it. */
export interface Managed {
  readonly config: TestConfig;
  readonly state: TestConfig;
  readonly privateBytes: Uint8Array | undefined;
}

export async function cluster(): Promise<Simulator> {
  const sim = await startCluster({ doubleConnectionHeader: false });
  onTestFinished(() => sim.close());
  return sim;
}

/** One launch of the provider, configured once, in which all resources share what it has fetched. Clears the log. */
export async function launched(sim: Simulator, login?: Login) {
  const core = await createDriver(createProvider(), { config: providerConfig(sim, login) });
  // Any command configures the provider, and this one has nothing to ask.
  await core.resource("proxmox_vm").refresh();
  sim.requests.clear();
  function load({ state, privateBytes }: Managed) {
    const vm = core.resource("proxmox_vm");
    vm.load(state, { privateBytes });
    return vm;
  }
  return { core, load };
}

/** Creates running VMs with two disks, a NIC and cloud-init, on each node in turn. */
export async function createVms(sim: Simulator, count: number, more: (index: number) => TestConfig = () => ({})) {
  const { core } = await launched(sim);
  const vms: Managed[] = [];
  for (let index = 0; index < count; index++) {
    const config = {
      node_name: NODES[index % NODES.length],
      disk: { scsi0: { datastore_id: "local-lvm", size: "1" }, scsi1: { datastore_id: "shared", size: "1" } },
      network_device: { net0: { bridge: "vmbr0" } },
      initialization: { datastore_id: "local-lvm", ip_config: { net0: { ipv4: { address: "dhcp" } } } },
      ...more(index),
    };
    const vm = core.resource("proxmox_vm");
    await vm.apply(config);
    vms.push({ config, state: vm.state ?? {}, privateBytes: vm.privateBytes });
  }
  return vms;
}

/** Plans all the VMs at once in a new launch, and expects no change. The log then holds that plan's requests. */
export async function planUnchanged(sim: Simulator, vms: readonly Managed[], login?: Login): Promise<void> {
  const { load } = await launched(sim, login);
  const plans = await Promise.all(vms.map((vm) => load(vm).plan(vm.config)));
  expect(plans.map(({ action }) => action)).toEqual(vms.map(() => "no-op"));
}

/** How often each call is in the log, with `*` for nodes, VM IDs and tasks. */
export function countCalls(sim: Simulator): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { method, path } of sim.requests.all()) {
    const call = `${method} ${path.replace(/(?<=\/(nodes|qemu|tasks)\/)[^/]+/g, "*")}`;
    counts[call] = (counts[call] ?? 0) + 1;
  }
  return counts;
}
