import { createDiagnostics } from "@terramox/attribute";
import { isPveError, type PveError } from "@terramox/pve-client";
import type { VmConfig } from "@terramox/pve-client/config";
import { withMark } from "@terramox/vm-subblocks";
import { explain } from "../../connection/explain.js";
import { loadStorages } from "../../storage/load.js";
import type { GuestType, Origin } from "../define/define-guest.js";
import { withStorages } from "../disks/storages.js";
import { copyOf, findSource } from "../find/clone-source.js";
import type { CloneSource, GuestState } from "../model/attributes.js";
import { apiOf, type GuestOperation } from "../model/kind.js";
import { isOn } from "../model/live.js";
import type { PendingCreate } from "../model/private-state.js";
import { inheritedDisks } from "../model/state.js";
import { checkClonable, cloneRoutes, impossibleLink, predictClone } from "../placement/clone-route.js";
import { preview } from "../plan/preview.js";
import { throwErrors, type Change } from "../run/situation.js";
import type { Origins } from "../run/step.js";

const ORIGINS: Origins = new Map([
  ["storage", ["clone", "target_datastore"]],
  ["format", ["clone", "target_format"]],
  ["snapshot", ["clone", "snapshot_name"]],
  ["target", ["node_name"]],
  ["pool", ["pool_id"]],
]);

export interface Cloning {
  readonly clone: CloneSource;
  /** The name that the request gives the copy. */
  readonly name: string | undefined;
  /** The mark for the notes of a copy of a source with this config. */
  markFor(id: number, config: VmConfig): Promise<string | undefined>;
  /** What the copy of a source with this config looks like. */
  fingerprint?(config: VmConfig, sourceId: number): PendingCreate;
}

/** Finds the source, and refuses what its copy could not become, so that no half-made clone is left for it. */
export async function cloneOrigin(
  operation: GuestOperation<GuestType>,
  change: Change,
  planned: GuestState,
  cloning: Cloning,
): Promise<Origin> {
  const { kind, diagnostics } = operation;
  const { clone, name } = cloning;
  const source = await findSource(operation, clone, planned.node_name);
  const full = clone.full ?? true;

  const api = apiOf(operation, source);
  const snapshot = clone.snapshot_name ?? undefined;
  const copy = await copyOf(operation, source, clone);
  const [targetNode, storage] = [planned.node_name, clone.target_datastore ?? undefined];
  const order = { node: targetNode, full, snapshot, storage, format: clone.target_format ?? undefined };
  const isPlain = full && snapshot === undefined && source.node === targetNode;
  const storages = isPlain ? new Map() : await loadStorages(operation);
  checkClonable(storages, copy, isOn(source.current, "template"), order);
  const routes = cloneRoutes(storages, copy, order);
  const predicted = predictClone(storages, copy, order, routes[0] ?? {});
  const found = createDiagnostics();
  preview(kind, await withStorages(operation, change, predicted), predicted, {}, found);
  throwErrors(found);
  for (const { summary, detail, path } of found.all) diagnostics.warning(summary, detail, path);

  const request = {
    full,
    snapshot,
    name,
    pool: planned.pool_id || undefined,
    format: clone.target_format ?? undefined,
    bandwidthLimit: clone.bandwidth_limit ?? undefined,
  };

  return {
    origins: ORIGINS,
    known: {
      inherited_disks: Object.fromEntries(Object.keys(inheritedDisks(copy, planned)).map((slot) => [slot, ""])),
    },
    fingerprint: { ...cloning.fingerprint?.(copy.config, source.id), request: `${source.node}/${source.id}` },
    markFor: (id) => cloning.markFor(id, copy.config),
    async make(newId, mark, options) {
      const description = mark && withMark(copy.config.description, mark);
      let refusal: unknown;
      for (const route of routes) {
        try {
          return {
            task: await api.clone({ ...request, ...route, ...options, newId, description }),
            node: route.targetNode ?? source.node,
          };
        } catch (error) {
          if (!isPveError(error) || error.task !== undefined) throw error;
          if (!full && (isWrongNode(error) || error.kind === "linked_clone_unsupported"))
            throw impossibleLink(explain(error));
          // No route leads to a storage that the target lacks.
          const isDeadEnd =
            error.about?.node === targetNode && storage !== undefined && error.about.storage === storage;
          if (!isWrongNode(error) || isDeadEnd) throw error;
          refusal = error;
        }
      }
      throw refusal;
    },
  };
}

/** Proxmox says that a clone cannot be made on, or stored for, another node before it starts. */
const isWrongNode = ({ kind }: PveError): boolean => kind === "storage_not_shared" || kind === "storage_not_on_node";
