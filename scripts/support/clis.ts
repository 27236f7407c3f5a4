import { findCli, type Cli } from "../../packages/acctest/src/index.js";

/** Any CLI that a user may have, if it knows write-only attributes. Tests of later features skip themselves on it. */
export const usersCli = (): Promise<Cli> => findCli(process.env.TERRAMOX_TF ? {} : { minVersion: "1.11" });

/** A Terraform with every feature that the provider uses, so that nothing is skipped. */
export const fullTerraform = (): Promise<Cli> => findCli({ kind: "terraform", minVersion: "1.15" });

export const openTofu = (): Promise<Cli> => findCli({ kind: "tofu", minVersion: "1.11" });

/** The CLI for the main run of a test suite. */
export const mainCli = (): Promise<Cli> => (process.env.CI ? fullTerraform() : usersCli());
