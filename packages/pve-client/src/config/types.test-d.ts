import { expectTypeOf, test } from "vitest";
import type { ConfigKey, ConfigValue, DriveBus, ScalarKeyOf, SlotName, SubKey, SubValue } from "./index.js";

test("keys and sub-keys come from the table", () => {
  expectTypeOf<SubKey<"rng0">>().toEqualTypeOf<"source" | "max_bytes" | "period">();
  expectTypeOf<SubKey<"rng0", number>>().toEqualTypeOf<"max_bytes" | "period">();
  expectTypeOf<SubKey<"numa">>().toEqualTypeOf<"cpus" | "hostnodes" | "memory" | "policy">();
  expectTypeOf<"ssd">().not.toExtend<SubKey<"virtio">>();
  expectTypeOf<"ssd" | "iothread">().toExtend<SubKey<DriveBus, boolean>>();
  expectTypeOf<"core">().not.toExtend<ConfigKey>();
  expectTypeOf<"net3">().toExtend<SlotName<"net">>();
  // @ts-expect-error `cores` holds no property string.
  expectTypeOf<SubKey<"cores">>();
});

test("values have the type that the table gives", () => {
  expectTypeOf<ConfigValue<"cores">>().toEqualTypeOf<number>();
  expectTypeOf<ConfigValue<"numa">>().toEqualTypeOf<boolean>();
  expectTypeOf<SubValue<"cpu", "cputype">>().toEqualTypeOf<string>();
  expectTypeOf<SubValue<DriveBus, "queues">>().toEqualTypeOf<number>();
  expectTypeOf<"acpi">().toExtend<ScalarKeyOf<boolean>>();
  expectTypeOf<"cores">().not.toExtend<ScalarKeyOf<boolean>>();
});
