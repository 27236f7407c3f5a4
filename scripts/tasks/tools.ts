import { installProgram } from "../../packages/acctest/src/index.js";
import { fullTerraform, openTofu } from "../support/clis.js";
import { phase } from "../support/shell.js";

const PEERS: [name: string, version?: string][] = [
  ["terraform", "1.5.7"],
  ["terraform-provider-random", "3.5.1"],
  ["terraform-provider-random"],
  ["terraform-provider-null"],
  ["terraform-provider-tls"],
  ["actionlint"],
];

/** Fetches every program that CI tests with. Tests would fetch them too, but a failure is clearer here. */
export default function tools(): Promise<void> {
  return phase("tools", async () => {
    await fullTerraform();
    await openTofu();
    for (const [name, version] of PEERS) await installProgram(name, { version });
  });
}
