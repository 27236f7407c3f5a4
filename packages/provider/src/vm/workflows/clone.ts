import { createDiagnostics, type Path } from "@terramox/attribute";
import { ProviderError } from "@terramox/framework";
import { isPveError, type CloneOptions } from "@terramox/pve-client";
import { explain } from "../../connection/explain.js";
import { onlyOne, vmsNamed } from "../cluster/by-name.js";
import { locate } from "../cluster/locate.js";
import type { Operation } from "../cluster/operation.js";
import { throwErrors } from "../decide/findings.js";
import type { Change } from "../decide/step.js";
import { isOn, type Reading } from "../model/live.js";
import type { CloneSource, VmState } from "../model/schema.js";
import { preview } from "../plan/preview.js";
import type { Origin } from "./birth.js";
import { lookUp } from "./read.js";

/** Proxmox's ways of saying that a clone cannot be made on, or stored for, another node. It says so before it starts. */
const WRONG_NODE = /non-shared storage|uses local storage|is not available on node/;

/** The attribute behind each parameter of a clone request. */
export const CLONE_ORIGINS: ReadonlyMap<string, Path> = new Map([
  ["storage", ["clone", "target_datastore"]],
  ["format", ["clone", "target_format"]],
  ["snapshot", ["clone", "snapshot_name"]],
  ["target", ["node_name"]],
  ["pool", ["pool_id"]],
]);

/** Finds the source, and refuses what its copy could not become, so that no half-made clone is left for it. */
export async function cloneOrigin(
  operation: Operation,
  change: Change,
  plan: VmState,
  clone: CloneSource,
): Promise<Origin> {
  const source = await findSource(operation, clone);
  const full = clone.full ?? true;
  if (!full && !isOn(source.current, "template")) {
    throw impossibleLink(`VM ${source.id} is not a template, and only a template's disks can be linked to.`);
  }

  const vm = operation.client.vm(source.node, source.id);
  const snapshot = clone.snapshot_name ?? undefined;
  // A clone gets neither the pending changes of its source nor its being a template.
  const copied =
    snapshot === undefined ? source.current : (await vm.config({ snapshot, signal: operation.signal })).config;
  const { template: _, lock: __, ...config } = copied;
  const found = createDiagnostics();
  preview(change, { ...source, config, current: config, changes: [], isRunning: false }, {}, found);
  throwErrors(found);
  for (const { summary, detail, path } of found.all) operation.diagnostics.warning(summary, detail, path);

  const shared = {
    full,
    snapshot,
    name: plan.name || undefined,
    pool: plan.pool_id || undefined,
    format: clone.target_format ?? undefined,
    bandwidthLimit: clone.bandwidth_limit ?? undefined,
  };
  // Where Proxmox refuses the direct way, the clone is made beside its source, and the runner migrates and moves it.
  const storage = clone.target_datastore ?? undefined;
  const routes: Pick<CloneOptions, "targetNode" | "storage">[] =
    source.node === plan.node_name
      ? [{ storage }]
      : [{ targetNode: plan.node_name, storage }, ...(full ? [{ storage }, {}] : [])];

  return {
    looks: { name: shared.name ?? `Copy-of-VM-${config.name ?? source.id}`, meta: config.meta ?? "" },
    async make(newId, options) {
      for (const route of routes) {
        try {
          return {
            task: await vm.clone({ ...shared, ...route, ...options, newId }),
            node: route.targetNode ?? source.node,
          };
        } catch (error) {
          if (!isPveError(error) || error.task !== undefined) throw error;
          if (!full && (WRONG_NODE.test(error.reason) || /linked clone/i.test(error.reason)))
            throw impossibleLink(explain(error));
          const isUnknownToTarget =
            error.reason.includes(`not available on node '${plan.node_name}'`) &&
            storage !== undefined &&
            error.reason.includes(`'${storage}'`);
          if (!WRONG_NODE.test(error.reason) || isUnknownToTarget || route === routes.at(-1)) throw error;
        }
      }
      throw new Error("There is no way to make this clone.");
    },
  };
}

function impossibleLink(reason: string): ProviderError {
  const detail = `${reason}\n\nA linked clone needs a template whose storage can link, and on another node that storage must be shared. Set clone.full = true.`;
  return new ProviderError("Impossible linked clone", { detail, path: ["clone", "full"] });
}

async function findSource(
  operation: Operation,
  { source_vm_id, source_vm_name, source_node_name }: CloneSource,
): Promise<Reading> {
  let [id, node] = [source_vm_id, source_node_name];
  if (id === null) {
    const name = source_vm_name ?? "";
    const named = await vmsNamed(operation, name, node);
    const templates = named.filter(({ isTemplate }) => isTemplate);
    ({ vmid: id, node } = onlyOne(templates.length > 0 ? templates : named, name, ["clone", "source_vm_name"]));
  }
  // Parallel clones share one list, and later ones need none.
  const guess = node ?? operation.directory.lastNode.get(id);
  const source = await (guess === undefined ? lookUp(operation, id, null) : locate(operation, id, guess));
  if (source !== undefined) return source;
  throw new ProviderError(`There is no VM ${id} to clone`, {
    detail: "No node of the cluster has it.",
    path: ["clone", "source_vm_id"],
  });
}
