import { bundleProvider, createWorkspace } from "@terramox/acctest";

export const address = "terraform.local/terramox/combined";

/** Plans one resource for each of `count` aliased provider blocks, and counts what the provider's processes did. */
export async function planWithAliases(count: number, env: Record<string, string>) {
  const executable = await bundleProvider(new URL("counted-provider.ts", import.meta.url));
  const tf = await createWorkspace({ providers: { [address]: { executable } }, env });
  const block = (alias: string) => `
    provider "combined" { alias = "${alias}" }
    resource "combined_secret_file" "${alias}" {
      provider = combined.${alias}
      path     = "${alias}"
      content  = ""
    }`;
  try {
    tf.write(Array.from({ length: count }, (_, index) => block(`a${index}`)).join("\n"));
    const { actions } = await tf.plan();
    const events: Record<string, number> = {};
    for (const event of tf.read("events").trim().split("\n")) events[event] = (events[event] ?? 0) + 1;
    return { planned: Object.keys(actions).length, events };
  } finally {
    await tf.close();
  }
}
