import { expect, test } from "vitest";
import { cloneAttributes, vmAttributes } from "../../src/vm/model/schema.js";
import { readGuide } from "./guides.js";

test("every name that the switching guide gives as ours is an attribute", () => {
  const [, table] = readGuide("switching-providers").text.split("## Attribute names");
  const cells = [...table.matchAll(/\| ([^|]+)\|$/gm)].map(([, cell]) => cell);
  const names = cells.flatMap((cell) => [...cell.matchAll(/`(.+?)`/g)].map(([, name]) => name));
  const root = { nested: { attributes: { ...vmAttributes(), ...cloneAttributes() } } };
  const find = (name: string) =>
    name
      .replace(/\.(scsi|ide|net|hostpci|usb|serial|virtiofs)\d+/, "")
      .split(".")
      .reduce((parent, step) => parent?.nested?.attributes[step], root);
  expect(names.length).toBeGreaterThan(40);
  expect(names.filter((name) => find(name) === undefined)).toEqual([]);
});
