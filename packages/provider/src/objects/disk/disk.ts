import * as a from "@terramox/attribute";
import { explain, provider } from "../../connection/index.js";
import { failure } from "../../connection/operation.js";
import { freeVolume } from "../../safety/volumes.js";
import { guestId } from "../core/address.js";
import type { ObjectType } from "../core/define-object.js";
import { toOperation } from "../core/operation.js";
import { retrying } from "../core/retry.js";
import { grow, objectionsTo, requireAttachments } from "./change.js";
import { createDisk } from "./create.js";
import { diskStorages, findListedVolume, findVolume, listVolumes, toDisk } from "./find.js";
import { importDisk } from "./import.js";
import { requireNoOwner } from "./owner.js";
import { bytesOf, DEFAULT_OWNER, schema } from "./schema.js";

const worded =
  (summary: string) =>
  (error: unknown): never => {
    throw failure(summary, error);
  };

const resource = provider.resource({
  description:
    "A volume that outlives guests. Attach it with a disk's `existing_volume`. No edit replaces or shrinks it. " +
    "Destroying it frees its data, and is refused while a guest has it, even in a snapshot.",
  schema,
  // The size that the state had before someone else grew the volume.
  privateState: { outgrown: a.types.string },
  identity: {
    schema: {
      id: a.string({ description: "The volume ID.", required: true }),
      node_name: a.string({ description: "A node that has the volume.", optional: true }),
    },
    from: ({ id, node_name }) => ({ id, node_name }),
    mutable: true,
  },

  import(context) {
    const { id, identity } = context;
    const text = id ?? [identity.node_name, identity.id].filter(Boolean).join("/");
    return importDisk(toOperation(context), text).catch(worded(`Unable to import ${text}`));
  },

  async plan(context) {
    const { data, action, plan, prior, diagnostics, privateState } = context;
    if (action !== "update") return;
    const operation = data && toOperation({ ...context, data });
    // A destroy plans the configuration first, so an error for what someone else did would block it.
    const isOutgrown = a.isDefined(plan.size) && bytesOf(plan.size) === bytesOf(privateState.get("outgrown") ?? "");
    if (isOutgrown) {
      const detail = `It cannot shrink, so the apply will fail. Set size to "${prior.size}".`;
      diagnostics.warning(`${prior.id} has grown outside Terraform`, detail, ["size"]);
    }
    const objections = await objectionsTo(operation, isOutgrown ? { ...plan, size: prior.size } : plan, prior);
    for (const { summary, detail, path } of objections) diagnostics.error(summary, detail, path);
    if (operation && objections.length === 0 && a.isDefined(plan.size) && bytesOf(plan.size) > bytesOf(prior.size)) {
      await requireAttachments(operation, prior);
    }
  },

  create: (context) =>
    createDisk(toOperation(context), context.plan).catch(
      worded(`Unable to create a disk on ${context.plan.datastore_id}`),
    ),

  async read(context) {
    const { prior, privateState } = context;
    const volume = await findListedVolume(toOperation(context), prior).catch(worded(`Unable to read ${prior.id}`));
    if (volume === undefined) return null;
    const disk = toDisk(volume, prior);
    if (bytesOf(disk.size) > bytesOf(prior.size))
      privateState.set("outgrown", privateState.get("outgrown") ?? prior.size);
    return disk;
  },

  async update(context) {
    const { prior, plan } = context;
    const disk = { ...prior, node_name: plan.node_name, size: plan.size };
    if (plan.size !== prior.size) await grow(toOperation(context), disk).catch(worded(`Unable to resize ${prior.id}`));
    context.privateState.set("outgrown", undefined);
    return disk;
  },

  async delete(context) {
    const [operation, { prior }] = [toOperation(context), context];
    await retrying(operation, async () => {
      const volume = await findVolume(operation, prior);
      if (volume !== undefined) await freeVolume(operation, prior.node_name, volume, bytesOf(prior.size));
    }).catch(worded(`Unable to free ${prior.id}`));
  },
});

const list = provider.listResource({
  resource,
  description: "Finds the volumes of one ID that no guest has, on each node that is up. Needs Terraform 1.14.",
  schema: {
    owner_id: a.number({
      description: "The ID that the volumes belong to.",
      default: DEFAULT_OWNER,
      validators: guestId,
    }),
  },
  async *list(context) {
    const [operation, { owner_id }] = [toOperation(context), context.config];
    await requireNoOwner(operation, owner_id);
    for (const storage of await diskStorages(operation)) {
      const location = { ...storage, owner_id };
      const volumes = await listVolumes(operation, location).catch((error: unknown) => {
        context.diagnostics.warning(`${storage.datastore_id} on ${storage.node_name} is left out`, explain(error));
        return [];
      });
      for (const volume of volumes) {
        yield { displayName: `${volume.id} on ${storage.node_name}`, state: toDisk(volume, location) };
      }
    }
  },
});

export const disk: ObjectType = { resource, list };
