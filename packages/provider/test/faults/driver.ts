import { createDriver, type Driver, type TestConfig } from "@terramox/framework/testing";
import { createProvider } from "../../src/provider.js";

const current = {};
let driver: Promise<Driver> | undefined;

/**
 * Terraform's side, with this provider block until the next call. It is made once, since loading the schemas would
 * be much of the cost of a short case. Each phase of each command still gets a new provider.
 */
export function driverFor(config: TestConfig): Promise<Driver> {
  for (const name of Object.keys(current)) current[name] = undefined;
  Object.assign(current, config);
  return (driver ??= createDriver(createProvider, { config: current }));
}
