import { isUnknown, type Path } from "@terramox/attribute";
import type { GuestPlan, GuestState } from "../model/attributes.js";
import { deletionsOf } from "../model/deletions.js";
import { changedLeaves, toWanted, valueAt } from "../model/wanted.js";
import type { Change } from "../run/situation.js";

/** The options of a network card that have no bearing on its addresses, by our names and by Proxmox's. */
const NEUTRAL = /^(firewall|rate|rate_limit|mtu|queues|host.tunnel)$/;

/** What an update asks for that can give the guest other addresses. */
export interface AddressChanges {
  readonly changesCard: boolean;
  /** The blocks and keys that change, and so may cause a restart. */
  readonly blocks: readonly string[];
  readonly deletes: boolean;
}

/** `edit.plan` is the configuration. What a clone merely stops naming stays as it is, and counts for nothing here. */
export function addressChanges(
  edit: Change & { readonly state: GuestState },
  plan: GuestPlan,
  changed: readonly string[],
): AddressChanges {
  const { kind, state, ownership } = edit;
  const cards = kind.blocks.names({ contains: "network-cards" });
  const isOfCard = ([name]: Path): boolean => cards.some((card) => card === name);
  const hasCard = (slot: string): boolean => Object.hasOwn(state.ipv4_addresses ?? {}, slot);

  const names = [...changed, ...cards];
  const partOf = (values: GuestPlan) =>
    Object.fromEntries(names.map((name) => [name, valueAt(values, [name])])) as unknown as GuestPlan;
  const paths = changedLeaves(toWanted(partOf(plan), edit.plan), partOf(state))
    .filter(({ value }) => value !== null || ownership === "full")
    .map(({ path }) => path)
    .filter((path) => !(isOfCard(path) && NEUTRAL.test(String(path.at(-1)))));
  const deletions = deletionsOf(plan).filter(
    ({ text, subKey = "" }) => !state.delete?.includes(text) && !NEUTRAL.test(subKey),
  );
  const mayDeleteAny = isUnknown(plan.delete) || (plan.delete?.some(isUnknown) ?? false);
  return {
    changesCard:
      paths.some(isOfCard) ||
      kind.blocks.slots(plan, { contains: "network-cards" }).some(({ slot }) => !hasCard(slot)) ||
      mayDeleteAny ||
      deletions.some(({ key }) => hasCard(key)),
    blocks: paths.map(([name]) => String(name)),
    deletes: deletions.length > 0,
  };
}
