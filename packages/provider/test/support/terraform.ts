import { block, createWorkspace, raw, startProvider } from "@terramox/acctest";
import type { Simulator } from "@terramox/pve-simulator";
import { afterAll, onTestFinished } from "vitest";
import { providerExecutable } from "../executable.js";
import { Auditor } from "./audit/auditor.js";

export const ADDRESS = "terraform.local/terramox/proxmox";

let shared: ReturnType<typeof startProvider> | undefined;
afterAll(async () => (await shared)?.stop());

export { block, hcl, raw } from "@terramox/acctest";

/** `raw`, as a class. */
export class Raw {
  constructor(text: string) {
    Object.assign(this, raw(text));
  }
}

/**
 * A workspace of the real CLI that ends with the test, or when `onFinished` says. All tests of a file share one provider process, unless
 * `launched` has the CLI start its own, as signals, aliases and TF_LOG need. The auditor watches `audited`.
 */
export async function terraform(
  config: Record<string, unknown>,
  { launched = false, onFinished = onTestFinished, audited = undefined as Simulator | undefined } = {},
) {
  const executable = await providerExecutable();
  const provider = launched ? { executable } : await (shared ??= startProvider(executable));
  const tf = await createWorkspace({ providers: { [ADDRESS]: provider } });
  const audit = audited && new Auditor(audited);
  audit?.watchCli(tf);
  onFinished(async () => {
    try {
      audit?.check();
    } finally {
      await tf.close();
    }
  });
  tf.write({ "provider.tf": block('provider "proxmox"', config) });
  return tf;
}
