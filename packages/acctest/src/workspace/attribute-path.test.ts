import { expect, test } from "vitest";
import { attributePathAt } from "./attribute-path.js";

// The § marks where the CLI's range starts.
test.for([
  [`resource "a" "b" { size = §1 }`, "size"],
  [`resource "a" "b" {\n  x = 1\n  §size = 1\n}`, "size"],
  [`resource "a" "b" §{\n  size = 1\n}`, undefined],
  [`§resource "a" "b" {\n  size = 1\n}`, undefined],
  [`resource "a" "b" {\n  disk = §{ scsi0 = {} }\n}`, "disk"],
  [`resource "a" "b" {\n  disk = { ide0 = { a = 1 }, "scsi0" = { size = §1 } }\n}`, "disk.scsi0.size"],
  [`resource "a" "b" {\n  rule {\n    ports = [1, f(2, §3)]\n  }\n}`, "rule.ports"],
  [`resource "a" "b" {\n  rule §{\n    port = 1\n  }\n}`, "rule"],
  [`resource "a" "b" {\n  x = "{\${f("}")}" # {\n  y = <<-T\n  z = {\n  T\n  size = a == §b\n}`, "size"],
  [`resource "a" "b" { x = 1 }\nresource "a" "c" { y = §1 }`, "y"],
])("%j is at %s", ([marked = "", expected]) => {
  expect(attributePathAt(marked.replace("§", ""), marked.indexOf("§"))).toBe(expected);
});
