import { allOf } from "../support/shell.js";
import format from "./format.js";
import lint from "./lint.js";
import typecheck from "./typecheck.js";

/** The formatter's check, the linter and the type checker, side by side. */
export default function check(): Promise<void> {
  return allOf([format(["--check"]), lint(), typecheck()]);
}
