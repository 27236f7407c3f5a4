import { BinaryWriter } from "@bufbuild/protobuf/wire";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ProtoWriter } from "./proto-writer.js";

type Write = (writer: ProtoWriter | BinaryWriter) => unknown;

/** Around the lengths at which a varint needs another byte. */
const size = fc.tuple(fc.constantFrom(4, 128, 256, 16_384), fc.integer({ min: -4, max: 4 })).map(([a, b]) => a + b);

function call<T>(values: fc.Arbitrary<T>, write: (writer: ProtoWriter | BinaryWriter, value: T) => unknown) {
  return values.map(
    (value): Write =>
      (writer) =>
        write(writer, value),
  );
}

const { field } = fc.letrec<{ field: Write }>((tie) => ({
  field: fc.oneof(
    { maxDepth: 4 },
    call(fc.nat(2 ** 32 - 1), (writer, value) => writer.uint32(value)),
    call(fc.boolean(), (writer, value) => writer.bool(value)),
    call(fc.integer(), (writer, value) => writer.int32(value)),
    call(fc.maxSafeInteger(), (writer, value) => writer.int64(value)),
    call(fc.string({ unit: "binary" }), (writer, value) => writer.string(`${value}\ud800`)),
    call(size, (writer, length) => writer.bytes(Buffer.alloc(length, "abc"))),
    call(fc.array(tie("field")), (writer, fields) => {
      writer.fork();
      for (const write of fields) write(writer);
      writer.join();
    }),
  ),
}));

test("writes the same bytes as the library", () => {
  const written = (writer: ProtoWriter | BinaryWriter, fields: Write[]) => {
    for (const write of fields) write(writer);
    return Buffer.from(writer.finish()).toString("hex");
  };
  fc.assert(
    fc.property(
      fc.array(field),
      (fields) => written(new ProtoWriter(), fields) === written(new BinaryWriter(), fields),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("refuses a number that is not an integer", () => {
  expect(() => new ProtoWriter().int32(1.5)).toThrow();
  expect(() => new ProtoWriter().int64(1.5)).toThrow();
});
