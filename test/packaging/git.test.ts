import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "vitest";
import { commandOf, ROOT } from "../../scripts/support/workspace.js";
import { expectFirstVm, outside } from "./support.js";

const user = outside();

test("npm installs a working provider from the repository's last commit", async () => {
  await user.install([`git+${pathToFileURL(ROOT)}`]);
  await user.run(user.bin("terraform-provider-proxmox"), ["install", "--dir", "mirror"]);
  await expectFirstVm(join(user.directory, "mirror"), commandOf("packages/pve-simulator"));
});
