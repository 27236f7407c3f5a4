/** A deliberate break of the provider, and the test that must notice it. */
export interface Mutant {
  readonly file: string;
  readonly from: string;
  readonly to: string;
  /** Arguments for vitest. */
  readonly caughtBy: readonly string[];
  readonly message: RegExp;
}

const model = ["test/model/model.test.ts"];

export const MUTANTS: Record<string, Mutant> = {
  "guard order": {
    file: "vm-subblocks/src/core/field.ts",
    from: "if (!isWhollyKnown(plan as never)) return;",
    to: "if (plan === null || !isWhollyKnown(plan as never)) return;",
    caughtBy: model,
    message: /The server differs from the configuration: \S+ is .*, not undefined/,
  },
  "whole-block delete": {
    file: "vm-subblocks/src/core/group.ts",
    from: 'if (state === null || scope.context.ownership === "opt-in") return;',
    to: "return;",
    caughtBy: model,
    message: /is .*, not undefined|Whether .*(disk|drive)/,
  },
  digest: {
    file: "provider/src/vm/run/write.ts",
    from: "options = { digest: live.digest, signal",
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
};
