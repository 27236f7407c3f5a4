import { bundleProvider } from "@terramox/acctest";

/**
 * The provider under test: the program that `TERRAMOX_PROVIDER` names, else a bundle of the sources.
 * CI runs the tests that have `@binary` in their name once more, on the compiled executable.
 */
export async function providerExecutable(): Promise<string> {
  return process.env.TERRAMOX_PROVIDER || bundleProvider(new URL("../src/main.ts", import.meta.url));
}
