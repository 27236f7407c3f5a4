import { ProviderError } from "@terramox/framework";
import { parseProperties, type VmConfig } from "@terramox/pve-client/config";
import type { Operation } from "../cluster/operation.js";
import { mustStop } from "../decide/power.js";
import { migrationTarget } from "../decide/placement.js";
import type { Situation } from "../decide/step.js";
import type { VmState } from "../model/schema.js";
import { unlessAborted } from "./preflight.js";

type Update = Pick<Situation, "plan" | "state" | "ownership" | "vm">;
type Card = readonly [slot: string, bridge: string];

/** Refuses, before the first write, a node or a bridge that is not there. What the caller may not look at passes. */
export async function checkDestination(operation: Operation, update: Update, planned: VmState): Promise<void> {
  const { vm, ownership } = update;
  const target = migrationTarget(update);
  if (target !== undefined) await checkNode(operation, target, vm.id);
  if (!vm.isRunning || mustStop(update)) return;

  const present = [...cardsOf(vm.config), ...cardsOf(vm.current)];
  const joining = Object.entries(planned.network_device ?? {}).flatMap(([slot, card]): Card[] => {
    const bridge = card.bridge?.trim();
    return bridge && !present.some(([, used]) => used === bridge) ? [[slot, bridge]] : [];
  });
  const [unlisted] = await lacking(operation, target ?? vm.node, joining);
  if (unlisted !== undefined) {
    const wayOut =
      "To join a bridge that Proxmox's network configuration lacks, make the change while the VM is stopped.";
    throw noBridge(target ?? vm.node, unlisted, `VM ${vm.id} was left as it is. ${wayOut}`);
  }
  if (target === undefined) return;

  const staying = cardsOf(vm.config).filter(([slot]) =>
    ownership === "full" ? slot in (planned.network_device ?? {}) : !planned.delete?.includes(slot),
  );
  const left = await lacking(operation, target, staying);
  // A bridge that works here without being listed may do so there too.
  const unlistedHere = await lacking(operation, vm.node, left);
  const stranded = left.find((card) => !unlistedHere.includes(card));
  if (stranded === undefined) return;
  const wayOut =
    "A running VM migrates before its cards change, so change the bridge in an apply of its own, or stop the VM.";
  throw noBridge(target, stranded, `VM ${vm.id} was left as it is. ${wayOut}`);
}

async function checkNode({ client, signal }: Operation, name: string, id: number): Promise<void> {
  const nodes = await client.cluster.nodes({ signal }).catch(unlessAborted);
  const node = nodes?.find((each) => each.name === name);
  if (nodes === undefined || (node !== undefined && node.status !== "offline")) return;
  const [summary, hint] = node
    ? [`Node ${name} is offline`, ""]
    : [
        `There is no node ${name}`,
        ` The cluster has ${nodes
          .map((each) => each.name)
          .sort()
          .join(", ")}.`,
      ];
  throw new ProviderError(summary, { detail: `VM ${id} was left as it is.${hint}`, path: ["node_name"] });
}

function cardsOf(config: VmConfig): Card[] {
  return Object.entries(config).flatMap(([key, line]): Card[] => {
    const bridge = /^net\d/.test(key) ? parseProperties(key, line).get("bridge") : undefined;
    return bridge === undefined ? [] : [[key, bridge]];
  });
}

/**
 * The cards whose bridge a node lacks. Proxmox takes a card off its old bridge before it finds that out, and a live
 * migration leaves its copies of the disks behind.
 */
async function lacking({ client, signal }: Operation, node: string, cards: readonly Card[]): Promise<Card[]> {
  if (cards.length === 0) return [];
  const listed = await client.node(node).bridges({ signal }).catch(unlessAborted);
  const found: Card[] = [];
  for (const card of cards) {
    if (listed === undefined || listed.some(({ name }) => name === card[1])) continue;
    // The list hides what the caller may not use, and Proxmox's own refusal names that better.
    const path = `/sdn/zones/localnetwork/${card[1]}`;
    if ((await client.cluster.privileges(path, { signal }).catch(unlessAborted))?.has("SDN.Use")) found.push(card);
  }
  return found;
}

function noBridge(node: string, [slot, bridge]: Card, detail: string): ProviderError {
  return new ProviderError(`Node ${node} has no bridge ${bridge}`, {
    detail,
    path: ["network_device", slot, "bridge"],
  });
}
