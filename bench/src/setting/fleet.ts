import type { Files } from "@terramox/acctest";
import { createDriver } from "@terramox/framework/testing";
import { launch } from "@terramox/protocol";
import type { Simulator } from "@terramox/pve-simulator";
import type { Bench } from "../row.js";
import { cacheOf, NODES, providerBlock } from "./cluster.js";
import { ADDRESS } from "./programs.js";

const AT_ONCE = 10;

/** What sets one VM apart. */
type Member = Readonly<Record<"name" | "node" | "address", string>>;

function vmOf({ name, node, address }: Member, hasAgent: boolean) {
  return {
    name,
    node_name: node,
    tags: ["bench", "web"],
    cpu: { cores: 2, type: "host" },
    memory: { size: 2048 },
    operating_system: { type: "l26" },
    scsi_hardware: "virtio-scsi-single",
    ...(hasAgent && { agent: { enabled: true } }),
    disk: { scsi0: { datastore_id: "local-lvm", size: "1" }, scsi1: { datastore_id: "shared", size: "1" } },
    network_device: { net0: { bridge: "vmbr0", vlan_id: 20 } },
    initialization: {
      datastore_id: "local-lvm",
      ip_config: { net0: { ipv4: { address, gateway: "10.0.0.1" } } },
      user_account: { username: "admin" },
    },
  };
}

/**
 * Makes running VMs with two disks, a NIC and cloud-init, spread over the nodes. Gives their configuration and state.
 * The provider creates them, but not under the CLI, which rewrites the whole state file after each VM.
 */
export async function createFleet(bench: Bench, sim: Simulator, size: number, hasAgent = false): Promise<Files> {
  const members = Array.from({ length: size }, (_, index): Member => ({
    name: `vm-${index}`,
    node: NODES[index % NODES.length] ?? "",
    address: `10.0.${1 + Math.floor(index / 250)}.${1 + (index % 250)}/16`,
  }));

  const provider = await launch(bench.programs.binary, { env: cacheOf(bench) });
  const instances: object[] = [];
  try {
    const core = await createDriver(provider, { config: providerBlock(sim) });
    const create = async (member: Member): Promise<object> => {
      const vm = core.resource("proxmox_vm");
      await vm.apply(vmOf(member, hasAgent));
      const stored = { attributes: vm.state, private: Buffer.from(vm.privateBytes ?? []).toString("base64") };
      return {
        index_key: member.name,
        schema_version: 0,
        identity_schema_version: 0,
        identity: vm.identity,
        ...stored,
      };
    };
    for (let first = 0; first < size; first += AT_ONCE) {
      instances.push(...(await Promise.all(members.slice(first, first + AT_ONCE).map(create))));
    }
  } finally {
    await provider.close();
  }

  const each = { name: "${each.key}", node: "${each.value.node}", address: "${each.value.address}" };
  const config = {
    locals: { members: Object.fromEntries(members.map((member) => [member.name, member])) },
    resource: { proxmox_vm: { fleet: { for_each: "${local.members}", ...vmOf(each, hasAgent) } } },
  };
  const resource = {
    mode: "managed",
    type: "proxmox_vm",
    name: "fleet",
    provider: `provider["${ADDRESS}"]`,
    instances,
  };
  const state = {
    version: 4,
    terraform_version: bench.cli.version,
    serial: 1,
    lineage: "bench",
    resources: [resource],
  };
  return { "main.tf.json": JSON.stringify(config), "terraform.tfstate": JSON.stringify(state) };
}
