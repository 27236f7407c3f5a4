import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkPeer } from "./executable.js";

test("a path that is not the peer's executable is refused with the cause", () => {
  const folder = mkdtempSync(join(tmpdir(), "peer-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  function file(name, module, mode) {
    writeFileSync(join(folder, name), `\x7fELF path\t${module}\n`, { mode });
    return join(folder, name);
  }
  const bpg = "github.com/bpg/terraform-provider-proxmox";
  expect(() => checkPeer(file("peer", bpg, 0o755))).not.toThrow();
  expect(() => checkPeer(join(folder, "missing"))).toThrow("is not there");
  expect(() => checkPeer(folder)).toThrow("is not the unpacked executable");
  expect(() => checkPeer(file("other", "example.test/other", 0o755))).toThrow("is not the unpacked executable");
  expect(() => checkPeer(file("copied", bpg, 0o644))).toThrow("chmod +x");
});
