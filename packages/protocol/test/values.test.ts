import { decode as decodeWithLibrary, encode as encodeWithLibrary } from "@msgpack/msgpack";
import fc from "fast-check";
import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import * as values from "../src/values/index.js";
import type { Type, Value } from "../src/values/index.js";
import { toStateJson, typedValues } from "./arbitraries.js";

const { decodeJson, decodeValue, dynamic, encodeValue, equals, parseJson, parseNumber, unknown, ValueError } = values;
const seeded = { seed: 20260101, numRuns: 500 };
// Unlike `toEqual`, this is not misled by keys named `constructor` or `__proto__`.
const show = (value: unknown) => inspect(value, { depth: null, sorted: true, maxStringLength: null });

describe("values of random types", () => {
  test("survive msgpack", () => {
    const property = fc.property(typedValues({ unknowns: true }), ({ type, value }) => {
      const decoded = decodeValue(type, encodeValue(type, value));
      expect(show(decoded)).toBe(show(value));
      expect(equals(type, decoded, value)).toBe(true);
      expect(show(values.parseType(values.formatType(type)))).toBe(show(type));
    });
    fc.assert(property, seeded);
  });

  test("survive state JSON", () => {
    const property = fc.property(typedValues({ unknowns: false }), ({ type, value }) => {
      expect(show(decodeJson(type, toStateJson(value)))).toBe(show(value));
    });
    fc.assert(property, seeded);
  });

  test("are refused when cut short", () => {
    const property = fc.property(typedValues({ unknowns: true }), fc.nat(), ({ type, value }, cut) => {
      const { msgpack } = encodeValue(type, value);
      fc.pre(msgpack.length > 1);
      expect(() => decodeValue(type, { msgpack: msgpack.subarray(0, 1 + (cut % (msgpack.length - 1))) })).toThrow(
        "truncated",
      );
    });
    fc.assert(property, seeded);
  });
});

describe("msgpack", () => {
  test("agrees with a general library on the widest formats", () => {
    const type: Type = ["tuple", ["string", ["list", "number"], ["map", "bool"]]];
    const many = Array.from({ length: 70_000 }, (_, index) => index - 35_000);
    const value = ["é".repeat(70_000), many, Object.fromEntries(many.map((n) => [`k${n}`, n > 0]))];
    expect(decodeWithLibrary(encodeValue(type, value).msgpack)).toEqual(value);
    expect(decodeValue(type, { msgpack: encodeWithLibrary(value) })).toEqual(value);
  });

  test("takes absent and empty for null, and prefers msgpack to JSON", () => {
    const json = Buffer.from('"json"');
    expect(decodeValue("string", undefined)).toBe(null);
    expect(decodeValue("string", { msgpack: Buffer.of(), json: Buffer.of() })).toBe(null);
    expect(decodeValue("string", { msgpack: Buffer.of(), json })).toBe("json");
    expect(decodeValue("string", { ...encodeValue("string", "msgpack"), json })).toBe("msgpack");
  });

  test("writes left-out attributes as null, also those named like Object's own", () => {
    const type: Type = ["object", { a: "string" as const, constructor: "string" as const }];
    expect(decodeWithLibrary(encodeValue(type, {}).msgpack)).toEqual({ a: null, constructor: null });
  });

  test.each<[string, Type, string, string]>([
    ["an attribute twice", ["object", { a: "bool", b: "bool" }], "82a161c3a161c3", "a: the attribute occurs twice"],
    ["trailing bytes", "bool", "c3c3", "more msgpack data"],
    ["four billion elements that are not there", ["list", "bool"], "ddffffffff", "truncated"],
    ["a huge exponent", "number", "a9316539393939393939", "exponent"],
    ["a type that is none", "dynamic", "92c4022222c0", "not a Terraform type"],
  ])("refuses %s", (_, type, hex, message) => {
    expect(() => decodeValue(type, { msgpack: Buffer.from(hex, "hex") })).toThrow(message);
  });

  test.each([new Map([["a", "b"]]), new Date(0), Promise.resolve({})])("does not take %o for an empty map", (value) => {
    expect(() => encodeValue(["map", "string"], value as never)).toThrow("expected a map, found an instance of");
  });
});

describe("errors", () => {
  const type: Type = [
    "object",
    { disk: ["map", ["object", { tags: ["list", "bool"], set: ["set", ["list", "bool"]] }]] },
  ];
  const attempts = {
    encoding: (value: Value) => encodeValue(type, value),
    msgpack: (value: Value) => decodeValue(type, { msgpack: encodeWithLibrary(value) }),
    JSON: (value: Value) => decodeJson(type, JSON.stringify(value)),
  };

  test.each(Object.entries(attempts))("of %s have a path that ends at a set, and never the value", (_, attempt) => {
    expect(() => attempt({ disk: { scsi0: { tags: [true, "secret"], set: [] } } })).toThrow(
      /^disk\["scsi0"\]\.tags\[1\]: expected a bool, found a string$/,
    );
    expect(() => attempt({ disk: { a: { tags: [], set: [[1]] } } })).toThrow(
      expect.objectContaining({ path: ["disk", { key: "a" }, "set"] }),
    );
  });

  test("of JSON syntax do not quote the text", () => {
    expect(() => parseJson('{"password": secret}')).toThrow(/^not valid JSON$/);
  });
});

describe("nesting", () => {
  const nest = <T>(depth: number, inner: T, wrap: (inner: T) => T): T =>
    depth === 0 ? inner : nest(depth - 1, wrap(inner), wrap);
  const deep = (depth: number) => ({
    type: nest<Type>(depth, "bool", (type) => ["object", { a: type }]),
    value: nest<Value>(depth, true, (value) => ({ a: value })),
  });

  test("goes to 256 levels", () => {
    const { type, value } = deep(256);
    expect(decodeValue(type, encodeValue(type, value))).toEqual(value);
    expect(decodeJson(type, JSON.stringify(value))).toEqual(value);
    expect(values.parseType(JSON.stringify(type))).toEqual(type);
  });

  test("goes no further", () => {
    const { type, value } = deep(257);
    const tooDeep = "nested deeper than 256 levels";
    expect(() => encodeValue(type, value)).toThrow(tooDeep);
    expect(() => decodeValue(type, { msgpack: Buffer.from(`${"81a161".repeat(257)}c3`, "hex") })).toThrow(tooDeep);
    expect(() => decodeJson(type, JSON.stringify(value))).toThrow(tooDeep);
    expect(() => values.parseType(JSON.stringify(type))).toThrow(tooDeep);
    expect(() => parseJson("[".repeat(1e6))).toThrow(tooDeep);
  });
});

describe("numbers", () => {
  test.each([
    ["0.10", 0.1],
    ["-0", 0],
    ["+.5e1", 5],
    ["1e21", 1e21],
    ["9007199254740992", 2 ** 53],
  ])("%s is a JavaScript number", (text, number) => expect(parseNumber(text)).toBe(number));

  test.each([
    ["9007199254740993", "9007199254740993"],
    ["0.100000000000000000010", "0.10000000000000000001"],
    ["1e400", `1${"0".repeat(400)}`],
    ["-1e-400", `-0.${"0".repeat(399)}1`],
  ])("%s is too much for a double", (text, decimal) => {
    expect(values.isBigNumber(parseNumber(text))).toBe(true);
    expect(values.formatNumber(parseNumber(text))).toBe(decimal);
  });

  test.each(["", ".", "-", "0x10", " 1", "1e", "NaN", "1_000"])("%j is none", (text) => {
    expect(() => parseNumber(text)).toThrow(ValueError);
  });
});

describe("state JSON", () => {
  const type: Type = ["object", { kept: "number", added: "string" }];

  test("may lack attributes, and have others only on request", () => {
    expect(() => decodeJson(type, '{"kept":1,"removed":null}')).toThrow("removed: the type has no such attribute");
    expect(decodeJson(type, '{"kept":1,"removed":[]}', { dropUndeclared: true })).toEqual({ kept: 1, added: null });
  });

  test("converts primitives as Terraform does", () => {
    expect(decodeJson(["tuple", ["string", "string", "number", "bool"]], '[1.50,true,"7","false"]')).toEqual([
      "1.5",
      "true",
      7,
      false,
    ]);
  });

  test("keeps every digit without a type too, and leaves strings alone", () => {
    const json = String.raw`{"a\\":[1,"\" 12345678901234567890",12345678901234567890]}`;
    expect(parseJson(json)).toEqual({ "a\\": [1, '" 12345678901234567890', parseNumber("12345678901234567890")] });
  });
});

describe("equals", () => {
  const pair: Type = ["object", { a: "string", b: ["set", "number"] }];

  test.each<[Type, Value, Value, boolean]>([
    ["string", "\u00e9", "e\u0301", true],
    ["string", "", null, false],
    ["string", unknown, "a", false],
    ["number", parseNumber("1e400"), parseNumber("10e399"), true],
    ["number", parseNumber("9007199254740993"), 2 ** 53, false],
    [["list", "string"], ["a", "b"], ["b", "a"], false],
    [["list", "string"], [], null, false],
    [["list", "string"], [], unknown, false],
    [["set", "string"], ["a", "b"], ["b", "a", "b"], true],
    [["set", "string"], ["a,b"], ["a", "b"], false],
    [["set", "string"], ["null"], [null], false],
    [["set", pair], [{ a: "x", b: [1, 2] }, {}], [{ a: null }, { b: [2, 1], a: "x" }], true],
    [["set", pair], [{ a: "x", b: [1, 2] }], [{ a: "x", b: [1, 3] }], false],
    [["map", "string"], { a: null }, { b: null }, false],
    [["map", "string"], { a: null }, {}, false],
    [["map", "string"], {}, unknown, false],
    [pair, {}, { a: null, b: null }, true],
    ["dynamic", dynamic(["list", "bool"], []), dynamic(["set", "bool"], []), false],
    ["dynamic", dynamic("string", null), null, true],
    ["dynamic", dynamic("string", unknown), unknown, true],
    ["dynamic", dynamic("string", "a"), null, false],
  ])("%j: %j and %j is %s", (type, a, b, expected) => {
    expect([equals(type, a, b), equals(type, b, a)]).toEqual([expected, expected]);
  });
});

test("a second copy of the package recognises this one's values and errors", async () => {
  vi.resetModules();
  const other = await import("../src/values/index.js");
  expect(other.unknown).not.toBe(unknown);
  const type: Type = ["tuple", ["string", "number", "dynamic"]];
  const value = [unknown, parseNumber("1e400"), dynamic("bool", true)];
  expect(other.equals(type, other.decodeValue(type, other.encodeValue(type, value)), value)).toBe(true);
  expect(other.isWhollyKnown(value)).toBe(false);
  expect(other.isValueError(new ValueError("wrong"))).toBe(true);
});
