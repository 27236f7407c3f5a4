import type { Applied, Workspace } from "@terramox/acctest";
import { DiagnosticsError, type ApplyOptions, type Driver, type ResourceDriver } from "@terramox/framework/testing";
import type { Diagnostic } from "@terramox/protocol/values";
import type { Gain, Loss, Simulator } from "@terramox/pve-simulator";
import { readerForFile, readerForGuest, type Consent } from "./consent.js";
import { Ledger, subjectOf, type Guest } from "./ledger.js";

const GUEST_TYPES = /^proxmox_(cloned_)?(vm|container)$/;
const FILE_TYPES = /^proxmox_(file|download_file|cloud_init_iso|disk)$/;
const FILE = /^[^:]+:(iso|import|vztmpl|snippets|backup)\//;
/** Proxmox makes these anew from the config or from the guest's memory. */
const GENERATED = /-(cloudinit|state-)/;

/** The objection to a loss, if there is one, given what the plans have said by now. */
type Verdict = () => string | undefined;

/**
 * Holds the provider to its plans, by what the simulator does and with no code of the provider. It objects to data or a
 * guest that a client's request takes away though no plan named it, to a volume that is taken from under another guest,
 * and to a guest that is in no state and in no diagnostic. What the test itself does through `sim` is not judged.
 */
export class Auditor {
  readonly #ledger: Ledger;
  #findings: string[] = [];
  /** A consent outlives its apply: a task may end later, and a guest may let go of a disk only at its next restart. */
  readonly #consents: Consent[] = [];
  /** What was made since no apply was running, and so holds nobody's data. */
  readonly #fresh = new Set<string>();
  readonly #applying = new Set<ResourceDriver>();
  readonly #creating = new Set<ResourceDriver>();
  /** The guest resources, each with the ID that its last apply left in the state. */
  readonly #resources = new Map<ResourceDriver, unknown>();
  readonly #owners = new Map<Guest, readonly ResourceDriver[]>();
  /** The guests that clients have made, and that no diagnostic has said how to remove. */
  readonly #made = new Set<Guest>();
  readonly #workspaces: Workspace[] = [];
  /** The CLI prints its plan with its apply, so the losses of a command are judged when it has ended. */
  #postponed: Verdict[] | undefined;
  #isWatching = false;

  constructor(private readonly sim: Simulator) {
    this.#ledger = new Ledger(sim);
    sim.losses.watch((event) => this.#note(event));
  }

  /** Follows every resource and action of a driver. Until one is used, nothing is judged. */
  watch(core: Driver): Driver {
    const [resource, invoke] = [core.resource.bind(core), core.invoke.bind(core)];
    core.resource = (type) => this.follow(resource(type), type);
    core.invoke = (...args) => ((this.#isWatching = true), invoke(...args));
    return core;
  }

  follow(resource: ResourceDriver, type: string): ResourceDriver {
    this.#isWatching = true;
    if (GUEST_TYPES.test(type)) this.#resources.set(resource, undefined);
    const apply = resource.apply.bind(resource);
    resource.apply = (config, options) => this.#audit(resource, type, options, (ours) => apply(config, ours));
    resource.destroy = (options) => this.#audit(resource, type, options, (ours) => apply(null, ours));
    return resource;
  }

  /** Follows the applies and destroys of the real CLI. Only what happens during one is judged. */
  watchCli(tf: Workspace): Workspace {
    this.#workspaces.push(tf);
    const { apply, destroy } = { ...tf };
    tf.apply = (options) => this.#auditCommand(tf, () => apply(options));
    tf.destroy = (options) => this.#auditCommand(tf, () => destroy(options));
    return tf;
  }

  /** Gives the objections so far and forgets them, for a test of a limit that the manual states. */
  take(): string[] {
    const states = [
      ...[...this.#resources.keys()].map(({ state }) => state),
      ...this.#workspaces.flatMap((tf) => Object.values(tf.state().resources).map(({ values }) => values)),
    ];
    const ids = new Set(states.map((state) => state?.id));
    const orphans = [...this.#made].filter(({ vmid }) => !ids.has(vmid));
    for (const guest of orphans) this.#made.delete(guest);
    const unaccounted = orphans.map(
      ({ vmid }) => `Guest ${vmid} is in no state, and no diagnostic says how to remove it`,
    );
    return [...this.#findings.splice(0), ...unaccounted];
  }

  /** Throws if there are objections. No apply may be under way. */
  check(): void {
    const findings = this.take();
    if (findings.length > 0) throw new Error(`The audit failed:\n${findings.join("\n")}`);
  }

  /** Whether the guest that now has this ID is the one that the resource made or took over. */
  owns(resource: ResourceDriver, vmid: unknown): boolean {
    return this.#owners.get(this.#ledger.guests.get(vmid as number))?.includes(resource) ?? false;
  }

  async #audit<T extends { warnings: readonly Diagnostic[] }>(
    resource: ResourceDriver,
    type: string,
    options: ApplyOptions | undefined,
    apply: (options: ApplyOptions) => Promise<T>,
  ): Promise<T> {
    const id = resource.state?.id;
    const guest = this.#resources.has(resource) ? this.#ledger.guests.get(id as number) : undefined;
    // An ID that no apply has put into the state was imported, moved or loaded.
    if (guest && id !== this.#resources.get(resource))
      this.#owners.set(guest, [...(this.#owners.get(guest) ?? []), resource]);

    const between: ApplyOptions["between"] = async (plan) => {
      const own = this.owns(resource, id) ? this.#ledger.guests.get(id as number) : undefined;
      const read = FILE_TYPES.test(type) ? readerForFile(this.sim, plan.prior) : readerForGuest(this.sim, own);
      const consent = read(plan);
      await options?.between?.(plan);
      this.#consents.push(consent);
      if (this.#applying.size === 0) this.#fresh.clear();
      this.#applying.add(resource);
      if (plan.action === "create" || plan.action === "replace") this.#creating.add(resource);
    };
    try {
      const result = await apply({ ...options, between });
      this.#hear(result.warnings);
      return result;
    } catch (error) {
      if (error instanceof DiagnosticsError) this.#hear(error.diagnostics);
      throw error;
    } finally {
      this.#applying.delete(resource);
      this.#creating.delete(resource);
      if (this.#resources.has(resource)) this.#resources.set(resource, resource.state?.id);
    }
  }

  async #auditCommand(tf: Workspace, run: () => Promise<Applied>): Promise<Applied> {
    const resources = Object.entries(tf.state().resources).map(([address, { values: prior }]) => {
      const type = /proxmox_\w+/.exec(address)?.[0] ?? "";
      const guest = GUEST_TYPES.test(type) ? this.#ledger.guests.get(prior.id) : undefined;
      const read = FILE_TYPES.test(type) ? readerForFile(this.sim, prior) : readerForGuest(this.sim, guest);
      return { address, prior, read };
    });
    this.#fresh.clear();
    [this.#isWatching, this.#postponed] = [true, []];
    try {
      const result = await run();
      const { actions, warnings, errors } = result;
      for (const { address, prior, read } of resources)
        this.#consents.push(read({ action: actions[address] ?? "no-op", prior, planned: null, warnings }));
      this.#hear([...warnings, ...errors]);
      this.#findings.push(...this.#postponed.flatMap((verdict) => verdict() ?? []));
      return result;
    } finally {
      [this.#isWatching, this.#postponed] = [false, undefined];
    }
  }

  #hear(diagnostics: readonly { readonly detail?: string }[]): void {
    for (const { detail = "" } of diagnostics)
      for (const [, vmid] of detail.matchAll(/\b(?:qm|pct) destroy (\d+)/g))
        this.#made.delete(this.#ledger.guests.get(Number(vmid)));
  }

  #note(event: Loss | Gain): void {
    const isJudged = this.#isWatching && event.request !== undefined;
    if (event.kind === "allocated") {
      if (this.#ledger.noteVolume(event) && isJudged) this.#fresh.add(event.identity);
    } else if (event.kind === "created") {
      const guest = this.#ledger.noteGuest(event);
      if (!isJudged) return;
      // Proxmox may carry out a request after the apply that sent it has given up.
      const waiting = () => [...this.#resources.keys()].filter(({ state }) => state?.id === guest.vmid);
      this.#owners.set(guest, this.#creating.size > 0 ? [...this.#creating] : waiting());
      this.#made.add(guest);
    } else {
      if (isJudged) this.#judge(event);
      if (event.kind !== "destroyed") return;
      this.#made.delete(this.#ledger.guests.get(event.vmid));
      this.#ledger.guests.delete(event.vmid);
    }
  }

  #judge(loss: Loss): void {
    const objection = loss.kind === "destroyed" ? this.#judgeGuest(loss) : this.#judgeVolume(loss);
    const verdict = () => objection()?.concat(`, by ${loss.request.method} ${loss.request.path}`);
    if (this.#postponed) this.#postponed.push(verdict);
    else this.#findings.push(...[verdict() ?? []].flat());
  }

  #judgeGuest({ vmid, request }: Loss & { kind: "destroyed" }): Verdict {
    const guest = this.#ledger.guests.get(vmid);
    const isNamed = () => guest.request === request || this.#consents.some((consent) => consent.guest === guest);
    return () => (isNamed() ? undefined : `Guest ${vmid} was destroyed, which no plan named`);
  }

  #judgeVolume(loss: Exclude<Loss, { kind: "destroyed" }>): Verdict {
    const { kind, volid, identity, node, request } = loss;
    if (GENERATED.test(volid)) return () => undefined;
    const origin = this.#ledger.origins.get(identity);
    const subject = this.#ledger.guests.get(subjectOf(request));
    const isOwnWork = origin.request === request || this.#fresh.has(identity);
    const users = FILE.test(volid) ? [] : this.sim.volumes.users(volid, node).filter((vmid) => vmid !== subject?.vmid);

    return () => {
      const destroys = this.#consents.filter(
        ({ guest }) => guest !== undefined && guest === subject && request.method === "DELETE",
      );
      const isNamed =
        this.#consents.some(({ data, overwrites }) => data.includes(identity) || overwrites?.(volid)) ||
        // A task that was still running when the plan was made may have added it.
        (destroys.length > 0 && origin.guest === subject);
      if (kind !== "renamed" && !loss.hasCopy && !isNamed && !isOwnWork)
        return `${volid} was ${kind}, which no plan named`;

      const isUnasked = destroys.some(
        ({ unasked, isUnfinished }) => unasked.includes(identity) || (isUnfinished && origin.guest === subject),
      );
      if (origin.request === request || isUnasked || users.length === 0) return undefined;
      return `${volid} was ${kind} from under guest ${users.join(", ")}`;
    };
  }
}
