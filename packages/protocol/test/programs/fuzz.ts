// Feeds damaged input to the parsers. Anything but a result or the parser's own error ends the process.
import { parseHandshake } from "../../src/transport/handshake.js";
import {
  decodeJson,
  decodeValue,
  encodeValue,
  equals,
  parseType,
  ValueError,
  type Type,
} from "../../src/values/index.js";
import recorded from "../fixtures/values.json" with { type: "json" };

let state = Number(process.argv[2]);
const rounds = Number(process.argv[3]);
const random = (limit: number) =>
  Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
const pick = <T>(items: readonly T[]) => items[random(items.length)] as T;
const telling = [...Buffer.from('[]{}"\\|:,-e.09'), 0x00, 0x92, 0xc0, 0xc1, 0xc6, 0xc9, 0xcb, 0xdb, 0xdd, 0xdf, 0xff];

function damage(original: Buffer): Buffer {
  const bytes = [...original];
  for (let edits = 1 + random(3); edits > 0; edits--) {
    const at = random(bytes.length + 1);
    const inserted = pick([[], [random(256)], [pick(telling)], bytes.slice(random(at), at)]);
    bytes.splice(at, random(3), ...inserted);
  }
  return Buffer.from(bytes);
}

const outcomes = { accepted: 0, refused: 0 };

function attempt<T>(parse: () => T, allowed: new (message: string) => Error, check?: (result: T) => void) {
  let result;
  try {
    result = parse();
  } catch (error) {
    if (!(error instanceof allowed)) throw error;
    return void outcomes.refused++;
  }
  outcomes.accepted++;
  check?.(result);
}

function attemptValue(type: Type, decode: () => ReturnType<typeof decodeValue>) {
  attempt(decode, ValueError, (value) => {
    if (!equals(type, decodeValue(type, encodeValue(type, value)), value))
      throw new Error(`lost ${JSON.stringify(value)}`);
  });
}

const handshakes = ["1|6|unix|/tmp/plugin-1/socket|grpc|MIIBTjCB9qADAgEC", "1|5|tcp|127.0.0.1:10000|grpc|"];

for (let round = 0; round < rounds; round++) {
  const vector = pick(recorded.vectors);
  const type = (random(8) === 0 ? pick(recorded.vectors) : vector).type as Type;
  attemptValue(type, () => decodeValue(type, { msgpack: damage(Buffer.from(vector.msgpack_hex, "hex")) }));
  attemptValue(type, () => decodeJson(type, damage(Buffer.from(vector.state_json ?? "null"))));
  attempt(() => parseType(damage(Buffer.from(JSON.stringify(type)))), ValueError);
  attempt(() => parseHandshake(damage(Buffer.from(pick(handshakes))).toString(), [5, 6]), SyntaxError);
}

// Input that would take quadratic time, or memory out of all proportion, if a parser were careless.
const size = 2_000_000;
for (const unit of ["[", '"', "\\", '\\"', "0", "9", "-", "1e", "|", " ", '{"type":"dynamic","value":']) {
  const text = unit.repeat(size / unit.length);
  for (const input of [text, `"${text}`, `"${text}x"`, `0.${text}1`, `1|6|tcp|${text}|grpc|${text}`]) {
    attempt(() => decodeJson("number", input), ValueError);
    attempt(() => parseHandshake(input, [6]), SyntaxError);
  }
}
for (const hex of ["91", "ddffffffff", "92c4092264796e616d696322"]) {
  attempt(() => decodeValue("dynamic", { msgpack: Buffer.alloc(size, hex, "hex") }), ValueError);
}

console.log(JSON.stringify(outcomes));
