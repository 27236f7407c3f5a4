import { formatPath } from "@terramox/attribute";
import { key, partsOf, refuse, single } from "../../core.js";

/** What Proxmox gives a VM without a `memory` key. */
const DEFAULT_SIZE = 512;

/** Memory size and ballooning. */
export const memory = single({
  description: "The memory. A new `size` needs a restart unless `hotplug` has `memory`.",
  fields: {
    size: partsOf("memory").number("current", "The memory in MiB."),
    balloon: key.number(
      "balloon",
      "The least memory, in MiB, that ballooning leaves. A change from or to 0, which removes the balloon device, needs a restart.",
    ),
    shares: key.number("shares", "The VM's weight when ballooning hands out spare memory; 0 leaves it out."),
    hugepages: key.string(
      "hugepages",
      "Backs the memory with huge pages of this size in MiB. Root only; needs a restart.",
    ),
    keep_hugepages: key.bool("keephugepages", "Keeps the huge pages reserved after the VM stops. Root only."),
    allow_ksm: key.bool("allow-ksm", "Lets the host merge the VM's pages with equal ones. Needs a restart."),
  },
  // Proxmox lets this pass on create, and then refuses every later change to either.
  after(plan, _, scope) {
    const { draft, context, path } = scope;
    if (!draft.isEdited("memory") && !draft.isEdited("balloon")) return;
    if (typeof plan.size !== "number" && (plan.size !== null || context.live === undefined)) return;
    if (plan.balloon !== null && typeof plan.balloon !== "number") return;
    const size = Number(draft.get("memory", "current") ?? DEFAULT_SIZE);
    const balloon = Number(draft.get("balloon") ?? 0);
    if (balloon <= size) return;
    refuse(
      scope,
      "Invalid value",
      `${formatPath(path)}.balloon is ${balloon} MiB, above the size of ${size} MiB.`,
      "balloon",
    );
  },
});
