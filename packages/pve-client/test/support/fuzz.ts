// Feeds every parser random and very long texts, and prints how many. The caller caps time and memory.
import assert from "node:assert";
import fc from "fast-check";
import { parseBoolean, parseProperties, parseSize, parseSlot, parseVolumeId } from "../../src/config/index.js";
import { classify } from "../../src/errors/classify.js";
import { redact } from "../../src/errors/redact.js";

const pieces = [
  ..."019.,=;:/-KG ' \n\0é",
  "vm-1",
  "base-",
  "local:",
  "virtio=",
  "iso/",
  "https://",
  "volume '",
  "PVE:",
];
const short = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: "binary", maxLength: 3 })));
const long = pieces.flatMap((piece) => [piece.repeat(100_000), `a:${piece.repeat(100_000)}\n!`]);
const texts = [...fc.sample(short, { seed: 1, numRuns: 10_000 }).map((parts) => parts.join("")), ...long];

for (const text of texts) {
  const size = parseSize(text);
  assert(size === undefined || (Number.isSafeInteger(size) && size >= 0), text);
  const volume = parseVolumeId(text);
  assert(volume?.kind !== "volume" || `${volume.storage}:${volume.name}` === text, text);
  const slot = parseSlot(text);
  assert(!slot || `${slot.family}${slot.index}` === text, text);
  for (const value of parseProperties("net0", text).values()) assert(!value.includes(","), text);
  parseBoolean(text);
  classify(text);
  assert(!redact(`${text} hunter2`, ["hunter2", text.slice(0, 9)]).includes("hunter2"), text);
}
console.log(String(texts.length));
