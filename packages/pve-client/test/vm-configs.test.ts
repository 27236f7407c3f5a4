import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatProperties, keySpec, parseProperties } from "../src/config/index.js";

const folder = process.env.TERRAMOX_VM_CONFIGS;

test.runIf(folder)("every config in TERRAMOX_VM_CONFIGS round-trips", () => {
  const files = readdirSync(folder!).filter((name) => name.endsWith(".conf"));
  const lines = files.flatMap((name) => [
    ...readFileSync(join(folder!, name), "utf8").matchAll(/^([\w-]+):[ \t]*(.*)$/gm),
  ]);
  const propertyLines = lines.filter(([, key]) => keySpec(key!)?.properties);
  expect(propertyLines.length).toBeGreaterThan(0);

  for (const [line, key = "", text = ""] of propertyLines) {
    const properties = parseProperties(key, text);
    const written = formatProperties(key, properties);
    expect(parseProperties(key, written), line).toEqual(properties);
    // Only the names may be spelled otherwise. This does not lean on the parser.
    const values = (each: string) =>
      each
        .split(",")
        .map((part) => part.replace(/^[^=]*=/, ""))
        .sort();
    expect(values(written), line).toEqual(values(text));
  }
});
