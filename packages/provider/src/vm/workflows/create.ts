import { createDiagnostics } from "@terramox/attribute";
import { parseVolumeId } from "@terramox/pve-client/config";
import { failure } from "../cluster/operation.js";
import { withGrace } from "../cluster/patience.js";
import { createBody } from "../decide/body.js";
import { throwErrors } from "../decide/findings.js";
import { unprotect } from "../decide/protection.js";
import { createProgress, type Change } from "../decide/step.js";
import { resolveUnknowns } from "../model/blocks.js";
import { storePrivate } from "../model/private.js";
import type { VmState } from "../model/schema.js";
import { namedVolumes, subjectOf } from "../model/wanted.js";
import { Runner } from "../run/runner.js";
import { converge, limitOf, type Apply } from "./apply.js";
import { bringIntoBeing, devicesIn, type Origin } from "./birth.js";
import { CLONE_ORIGINS, cloneOrigin } from "./clone.js";
import { checkSources } from "./preflight.js";

/** Keys that Proxmox stores exactly as they were sent. */
const TELLING_KEYS = ["name", "cores", "sockets", "memory", "ostype", "bios", "scsihw", "cpu", "ciuser", "ipconfig0"];

/** Makes the VM, empty-handed or as a clone, and then treats it like any other whose config differs from the plan. */
export async function create(apply: Apply): Promise<VmState> {
  const { plan, ownership, privateState } = apply;
  const planned = resolveUnknowns<VmState>(plan, null);
  const unborn: Change = { plan: apply.wanted, state: null, ownership, subject: subjectOf(plan) };
  const progress = createProgress();
  let { subject } = unborn;
  try {
    progress.sentPassword = !planned.clone;

    // A VM that took the ID of a volume's owner would free that volume when it is destroyed.
    for (const volume of namedVolumes(plan).map(parseVolumeId)) {
      if (volume?.kind === "volume" && volume.ownerId !== undefined) apply.directory.reservedIds.add(volume.ownerId);
    }
    const origin = originOf(apply, unborn, planned);
    const reading = await bringIntoBeing(apply, planned.id ?? undefined, origin, (id, birth) => {
      privateState.set("birth", birth);
      apply.save({ ...planned, id });
    });
    subject = `VM ${reading.id}`;
    const change = { ...unborn, subject };
    const born = { ...reading, isRunning: false };
    storePrivate(privateState, born, []);
    // Even on Ctrl-C: a tainted clone that kept its template's protection could not be replaced.
    const vm = await withGrace(apply.signal, (signal) =>
      new Runner({ ...apply, signal }, change, born, progress, undefined).run([unprotect]),
    );
    return await converge(apply, null, new Runner(apply, change, vm, progress, limitOf(planned, "create")));
  } catch (error) {
    const { origins } = createBody(unborn, undefined, createDiagnostics());
    throw failure(`Unable to create ${subject}`, error, planned.clone ? CLONE_ORIGINS : origins);
  }
}

async function originOf(apply: Apply, change: Change, planned: VmState): Promise<Origin> {
  await checkSources(apply, planned);
  return planned.clone ? cloneOrigin(apply, change, planned, planned.clone) : blankOrigin(apply, change, planned);
}

function blankOrigin({ client }: Apply, change: Change, { node_name: node, pool_id }: VmState): Origin {
  const found = createDiagnostics();
  const { body } = createBody(change, {}, found);
  throwErrors(found);
  // A token that is limited to a pool has no right to tag a VM before it is a member.
  if (pool_id) body.omit("tags");
  return {
    looks: {
      ...Object.fromEntries(TELLING_KEYS.map((key) => [key, body.values.get(key) ?? ""])),
      devices: devicesIn(body.values.keys()),
    },
    make: async (id, options) => ({
      node,
      task: await client.vm(node, id).create(body, { ...options, pool: pool_id || undefined }),
    }),
  };
}
