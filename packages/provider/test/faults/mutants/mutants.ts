/** A deliberate break of the provider, and the test that must notice it. */
export interface Mutant {
  readonly file: string;
  readonly from: string;
  readonly to: string;
  /** Arguments for vitest. */
  readonly caughtBy: readonly string[];
  /** The history of a model test that is tried first, since it is known to notice. */
  readonly history?: number;
  readonly message: RegExp;
}

const model = ["test/model/model.test.ts"];
const cluster = ["test/model/cluster.test.ts"];

export const MUTANTS: Record<string, Mutant> = {
  "guard order": {
    file: "vm-subblocks/src/core/guards.ts",
    from: "if (isUnknown(plan)) return;",
    to: "if (plan === null || isUnknown(plan)) return;",
    caughtBy: model,
    message: /The server differs from the configuration: \S+ is .*, not undefined|Whether .*(disk|drive)/,
  },
  "whole-block delete": {
    file: "vm-subblocks/src/core/group.ts",
    from: "writeAll(null, wholeKeys);",
    to: "",
    caughtBy: model,
    message: /is .*, not undefined|Whether .*(disk|drive)/,
  },
  digest: {
    file: "provider/src/safety/volumes.ts",
    from: "options = { digest: guest.digest, signal",
    to: "options = { signal",
    caughtBy: ["test/faults/interference.test.ts", "-t", "between our read and our write"],
    message: /3 failed/,
  },
  "MAC carry-over": {
    file: "vm-subblocks/src/core/draft.ts",
    from: "else body.set(key, text);",
    to: 'else body.set(key, key.startsWith("net") && live ? text.replace(/=(..:){5}../, "") : text);',
    caughtBy: model,
    message: /macaddr is|mac_address/,
  },
  "brought volume": {
    file: "provider/src/safety/destroy.ts",
    from: "if (unwarned.length > 0)",
    to: "if (false)",
    caughtBy: cluster,
    history: 5,
    message: /disk-0 was freed, which no plan named, by DELETE/,
  },
  "slot for volume": {
    file: "provider/src/guest/disks/since-plan.ts",
    from: "if (volumes?.seen === undefined) return !slots.includes(slot);",
    to: "return true;",
    caughtBy: cluster,
    history: 6,
    message: /was freed, which no plan named, by (POST|PUT) \S+config/,
  },
  lookalike: {
    file: "provider/src/guest/find/pending-create.ts",
    from: "mark !== undefined && bearsMark(guest, mark)",
    to: "mark !== undefined",
    caughtBy: cluster,
    history: 2,
    message: /Guest \d+ was destroyed, which no plan named/,
  },
  "neighbour's snapshot": {
    file: "provider/src/safety/in-use.ts",
    from: "...(await neighbours.inSnapshots(place, reading, signal))",
    to: "",
    caughtBy: cluster,
    history: 3,
    message: /was freed from under guest \d+/,
  },
};
