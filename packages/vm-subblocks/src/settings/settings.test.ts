import { unknown } from "@terramox/attribute";
import { ConfigBody } from "@terramox/pve-client/config";
import { expect, test } from "vitest";
import { exercise } from "../../test/exercise.js";
import { createContext, settings } from "../index.js";

const of = (name: keyof typeof settings) => exercise(settings[name]);

test.each([
  ["tags", { tags: "a;b" }, ["a", "b"]],
  ["tags", { tags: " " }, null],
  ["hotplug", { hotplug: "1" }, ["network", "disk", "usb"]],
  ["hotplug", { hotplug: "0" }, []],
  ["boot_order", { boot: "order=scsi0;net0" }, ["scsi0", "net0"]],
  ["boot_order", { boot: " " }, null],
  ["boot_order", { boot: "cdn" }, null],
  ["machine", { machine: "type=q35,viommu=intel" }, "q35"],
  ["migrate_downtime", { migrate_downtime: "0.10" }, 0.1],
  ["description", { description: "e\u0301" }, "\u00e9"],
] as const)("%s reads %j", (name, live, value) => {
  expect(of(name).read(live)).toEqual(value);
});

test.each([
  ["tags", ["Web", "DB", "web"], { tags: "db;web" }],
  ["tags", [], {}],
  ["description", " a\r\nb\r\n", { description: " a\r\nb" }],
  ["description", "\n", {}],
  ["description", '{"a":"x \\u003c y","b":[1,2]}', { description: '{\n  "b": [1, 2],\n  "a": "x < y"\n}' }],
  ["description", "[2.5,1000,0]", { description: "[2.50, 1e3, 0.0]" }],
  ["hotplug", ["usb", "disk", "network"], { hotplug: "1" }],
  ["machine", "q35", { machine: "pc-q35-10.0+pve1" }],
  ["machine", "pc", { machine: "pc-i440fx-10.0" }],
  ["kvm_arguments", "-a b\n", { args: "-a b" }],
  ["protection", false, {}],
] as const)("%s keeps the spelling %j", (name, value, live) => {
  expect(of(name).read(live, value)).toEqual(value);
  expect(of(name).change(live, value)).toMatchObject({ params: {}, errors: [] });
});

test.each([
  ["machine", { machine: "pc-i440fx-10.0,viommu=virtio" }, "q35", { machine: "q35,viommu=virtio" }],
  ["machine", { machine: "q35" }, null, {}],
  ["viommu", { machine: "pc-q35-10.0,viommu=intel" }, null, { machine: "pc-q35-10.0" }],
  ["boot_order", { boot: "cdn" }, ["net0"], { boot: "order=net0" }],
  ["hotplug", {}, [], { hotplug: "0" }],
  ["tags", { tags: "a" }, [], { delete: "tags" }],
  ["description", { description: "a" }, "", { delete: "description" }],
  ["description", { description: '{"a":1}' }, '{ "a": 1 }', { description: '{ "a": 1 }' }],
  ["description", { description: "[1, 2]" }, "[2,1]", { description: "[2,1]" }],
  ["description", { description: "[9007199254740992]" }, "[9007199254740993]", { description: "[9007199254740993]" }],
  ["migrate_speed", {}, 0, { migrate_speed: "0" }],
] as const)("%s takes %j to %j", (name, live, value, params) => {
  expect(of(name).change(live, value).params).toEqual(params);
});

test.each([
  ["name", "my_vm"],
  ["description", "0\n"],
  ["description", "a".repeat(8193)],
  ["tags", ["a;b"]],
  ["hotplug", ["1"]],
  ["boot_order", ["serial0"]],
  ["machine", ""],
  ["vcpus", 0],
  ["kvm_arguments", "-a\nhookscript: x"],
] as const)("%s refuses a bad value (%#)", (name, value) => {
  expect(of(name).change({}, value).errors).toHaveLength(1);
});

test("an omitted computed setting is followed in full ownership only", () => {
  expect(of("machine").plan(null)).toBe(unknown);
  expect(of("machine").plan(null, "q35")).toBe("q35");
  expect(of("machine").plan(null, "q35", { ownership: "opt-in" })).toBeNull();
  expect(of("machine").read({ machine: "q35" }, null, { ownership: "opt-in" })).toBeNull();
});

test("settings that share a key build on each other, down to its deletion", () => {
  const context = createContext({ live: { machine: "viommu=intel,aw-bits=48" } });
  const body = new ConfigBody();
  settings.viommu.fillUpdateBody(null, "intel", body, context);
  expect(body.toParams()).toEqual({ machine: "aw-bits=48" });
  settings.aw_bits.fillUpdateBody(null, 48, body, context);
  expect(body.toParams()).toEqual({ delete: "machine" });
  settings.enable_s3.fillUpdateBody(false, null, body, context);
  expect(body.toParams()).toEqual({ machine: "enable-s3=0" });
});
