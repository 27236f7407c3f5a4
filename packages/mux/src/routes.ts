import type { ServerCapabilities } from "@terramox/protocol";
import type { Diagnostic } from "@terramox/protocol/values";
import { invalidCombination, unsupported } from "./diagnostics.js";
import { allKinds, byKind, kinds, type Kind, type Metadata } from "./kinds.js";
import type { Member } from "./member.js";

/** A member with what it said of itself. */
export interface Owner {
  readonly member: Member;
  readonly metadata: Metadata;
}

/** Who owns each name. Built whole from the members' answers, and never changed. */
export class Routes {
  /** Names that cannot be served, in an order that does not depend on how members list them. */
  readonly conflicts: readonly Diagnostic[];
  private readonly tables: Record<Kind, Map<string, Owner[]>>;

  constructor(readonly owners: readonly Owner[]) {
    this.tables = byKind((kind) => {
      const table = new Map<string, Owner[]>();
      for (const owner of owners) {
        for (const name of new Set(owner.metadata[kind])) table.set(name, [...(table.get(name) ?? []), owner]);
      }
      return table;
    });
    this.conflicts = allKinds.flatMap((kind) => this.names(kind).flatMap((name) => this.conflict(kind, name) ?? []));
  }

  names(kind: Kind): string[] {
    return [...this.tables[kind].keys()].sort();
  }

  /** The owner of a name, or why there is none. */
  find(kind: Kind, name: string): Owner | Diagnostic {
    const owner = this.tables[kind].get(name)?.[0];
    if (owner !== undefined) return this.conflict(kind, name) ?? owner;
    return unsupported(
      `The provider has no ${kinds[kind].label} "${name}". Its members are ${listNames(this.owners)}.`,
    );
  }

  /** Identities and list resources describe a resource, so they must come from the member that has it. */
  checkResourceOwner(member: Member, what: string, name: string): Diagnostic | undefined {
    const owners = this.tables.resources.get(name);
    if (owners === undefined || owners.some((owner) => owner.member === member)) return undefined;
    return invalidCombination(
      `Member "${member.name}" has ${what} "${name}", but that resource type belongs to ${listNames(owners)}.`,
    );
  }

  /** The mux makes up for a member that lacks one of the first three. It cannot for the last. */
  get capabilities(): ServerCapabilities {
    return {
      planDestroy: true,
      getProviderSchemaOptional: true,
      moveResourceState: true,
      generateResourceConfig: this.owners.every(
        ({ metadata }) => !metadata.resources?.length || metadata.serverCapabilities?.generateResourceConfig,
      ),
    };
  }

  private conflict(kind: Kind, name: string): Diagnostic | undefined {
    const owners = this.tables[kind].get(name) ?? [];
    if (owners.length > 1) return duplicate(kinds[kind].label, name, owners);
    return kind === "listResources" && owners[0]
      ? this.checkResourceOwner(owners[0].member, "the list resource type", name)
      : undefined;
  }
}

export function duplicate(label: string, name: string, owners: readonly Pick<Owner, "member">[]): Diagnostic {
  return invalidCombination(`The ${label} "${name}" is in more than one member: ${listNames(owners)}.`);
}

function listNames(owners: readonly Pick<Owner, "member">[]): string {
  return owners.map(({ member }) => `"${member.name}"`).join(", ");
}
