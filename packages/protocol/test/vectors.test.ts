import { describe, expect, test } from "vitest";
import {
  decodeJson,
  decodeValue,
  encodeValue,
  equals,
  isWhollyKnown,
  parseNumber,
  unknown,
  ValueError,
} from "../src/values/index.js";
import { dynamic, type Type, type Value } from "../src/values/index.js";
import recorded from "./fixtures/values.json" with { type: "json" };

const decode = (type: unknown, hex: string) => decodeValue(type as Type, { msgpack: Buffer.from(hex, "hex") });
const encode = (type: unknown, value: Value) => Buffer.from(encodeValue(type as Type, value).msgpack).toString("hex");

describe("values that Terraform and OpenTofu sent", () => {
  test.each(recorded.vectors)("$about", ({ about, type, msgpack_hex, state_json }) => {
    const value = decode(type, msgpack_hex);
    if (about.startsWith("refined:")) {
      expect(value).toBe(unknown);
    } else if (about === "dynamic: refined unknown string") {
      expect(value).toEqual(dynamic("string", unknown));
    } else if (about.startsWith("the double nearest to 0.1")) {
      expect(value).toBe(0.1);
    } else {
      expect(encode(type, value)).toBe(msgpack_hex);
    }
    if (state_json !== undefined) {
      expect(decodeJson(type as Type, state_json)).toEqual(value);
      expect(isWhollyKnown(value)).toBe(true);
    }
  });
});

describe("values that Terraform accepts", () => {
  test.each(recorded.accepted)("$about", ({ about, type, input_hex, msgpack_hex }) => {
    const value = decode(type, input_hex);
    // Terraform loses digits of this one. We do not.
    if (about === "2^64 as float64") expect(value).toBe(2 ** 64);
    else expect(equals(type as Type, value, decode(type, msgpack_hex))).toBe(true);
  });
});

describe("values that Terraform rejects", () => {
  // Their only fault is in the payload of an unknown, which we drop.
  const harmless = ["extension code 5 with a 2-byte payload", "refinement: string prefix on a number"];

  test.each(recorded.rejected)("$about", ({ about, type, input_hex }) => {
    if (harmless.includes(about)) expect(encode(type, decode(type, input_hex))).toBe("d40000");
    else expect(() => decode(type, input_hex)).toThrow(ValueError);
  });

  test.each<[Type, Value, string]>([
    ["number", "abc", "expected a number, found a string"],
    ["number", NaN, "NaN"],
    ["string", 1, "expected a string, found a number"],
    ["string", parseNumber("1e400"), "expected a string, found a number"],
    ["bool", "true", "expected a bool"],
    [["object", { a: "string" }], { a: "x", c: null }, "c: the type has no such attribute"],
    [["tuple", ["string", "number"]], ["a"], "a tuple of 2 elements, found 1"],
    ["dynamic", "a", "a value paired with its type"],
    [["list", "dynamic"], [dynamic("string", "a"), dynamic("number", 1)], "the same type"],
    [
      ["map", ["object", { a: "dynamic" }]],
      { x: { a: dynamic("bool", true) }, y: { a: dynamic("number", 1) } },
      "the same type",
    ],
    [["map", "bool"], { "\u00e9": true, "e\u0301": false }, "two keys are the same"],
  ])("are never written: %j %j", (type, value, message) => {
    expect(() => encodeValue(type, value)).toThrow(message);
  });
});
