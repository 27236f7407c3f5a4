import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installProgramIfPossible } from "../packages/acctest/src/index.js";
import { ROOT } from "../scripts/support/workspace.js";

const actionlint = await installProgramIfPossible("actionlint");

test.skipIf(!actionlint)("the GitHub workflows pass actionlint", () => {
  const files = readdirSync(join(ROOT, ".github/workflows")).map((name) => join(".github/workflows", name));
  expect(spawnSync(actionlint!, files, { cwd: ROOT, encoding: "utf8" })).toMatchObject({ stdout: "", status: 0 });
});
