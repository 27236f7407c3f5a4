export type { ChangeAction } from "./change.js";
export { knownAfterApply, type TestConfig } from "./config.js";
export { createDriver, type Driver, type DriverOptions, type Found, type Lease } from "./driver.js";
export { DiagnosticsError, RuleViolation } from "./errors.js";
export type { ResourceDriver } from "./resource-driver.js";
export type { ApplyOptions, ApplyResult, PlanResult } from "./results.js";
