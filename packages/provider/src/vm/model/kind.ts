import { parseBoolean, parseProperties, qemuFormat, type VmConfig } from "@terramox/pve-client/config";
import { blocks, composeBlocks, parseDrive, settings } from "@terramox/vm-subblocks";
import { overlap } from "../../guest/model/identity.js";
import type { GuestIdentity, GuestKind } from "../../guest/model/kind.js";
import { valueAt } from "../../guest/model/wanted.js";

export const vmBlocks = composeBlocks({ ...blocks, ...settings });

const NO_GENERATION_ID = "0";

/** `0` switches the generation ID off, and `1` asks for a new one. */
const generationId = (text: unknown): string | undefined =>
  typeof text === "string" && text.includes("-") ? text.toLowerCase() : undefined;

const uuidOf = ({ smbios1 }: VmConfig): string | undefined =>
  parseProperties("smbios1", smbios1).get("uuid")?.toLowerCase();

/** A rollback and a restore renew the generation ID. Then the UUID tells, but not alone, since users may set it. */
function isSame(seen: GuestIdentity, known: GuestIdentity, config: VmConfig): boolean {
  if (seen.vmgenid !== undefined && seen.vmgenid === known.vmgenid) return true;
  if (seen.vmgenid !== undefined && known.vmgenid === NO_GENERATION_ID) return false;
  if (seen.smbios_uuid === undefined || seen.smbios_uuid !== known.smbios_uuid) return false;
  if (known.created !== undefined && seen.created !== known.created) return false;
  // The clones of one template share its creation time.
  const mayBeAnotherClone =
    seen.vmgenid !== known.vmgenid && config.parent === undefined && known.mac_addresses !== undefined;
  return !mayBeAnotherClone || overlap(seen.mac_addresses, known.mac_addresses);
}

export const vmKind: GuestKind = {
  type: "qemu",
  label: "VM",
  noun: "VM",
  command: "qm",
  nameKey: "name",
  tasks: {
    changing: /^(qm(config|create|move|template|destroy|start|stop|shutdown|igrate)|resize)$/,
    create: "qmcreate",
    clone: "qmclone",
    migrate: "qmigrate",
    destroy: "qmdestroy",
  },
  format: qemuFormat,
  blocks: vmBlocks,
  writeOnlyKey: "cipassword",
  api: (client, node, id) => client.vm(node, id),
  list: (client, node, signal) => client.node(node).vms({ signal }),
  parseDrive,
  observe: (config) => ({ vmgenid: config.vmgenid ?? null, smbios_uuid: uuidOf(config) ?? null }),

  identity: {
    of: (config) => ({
      smbios_uuid: uuidOf(config),
      vmgenid: generationId(config.vmgenid),
      created: parseProperties("meta", config.meta).get("ctime"),
    }),
    isSame,
    inState(state) {
      const [vmgenid, uuid] = [generationId(valueAt(state, ["vmgenid"])), valueAt(state, ["smbios_uuid"])];
      // Users may set the UUID, and the state has no creation time to go with it. So it is the last resort.
      return vmgenid === undefined && typeof uuid === "string"
        ? { smbios_uuid: uuid, vmgenid: NO_GENERATION_ID }
        : { vmgenid };
    },
    mismatch: "neither the SMBIOS UUID nor the generation ID",
  },
  network: {
    source: "the guest agent",
    macKey: "macaddr",
    canAsk: (config) => parseBoolean(parseProperties("agent", config.agent).get("enabled")) ?? false,
    interfaces: (client, node, id, options) => client.vm(node, id).agent.interfaces(options),
  },
};
