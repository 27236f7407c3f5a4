import { unknown } from "@terramox/attribute";
import { ConfigBody } from "@terramox/pve-client/config";
import { describe, expect, test } from "vitest";
import { exercise } from "../../test/exercise.js";
import { blocks, createContext, key, partsOf, single, slotKeyed } from "../index.js";

const optIn = { ownership: "opt-in" } as const;

describe("a single block", () => {
  const cpu = partsOf("cpu");
  const { read, plan, change } = exercise(
    single({
      description: "",
      fields: { type: cpu.string("cputype", ""), hidden: cpu.bool("hidden", ""), cores: key.number("cores", "") },
    }),
  );
  const live = { cpu: "host,hidden=1,level=30", cores: "2" };
  const value = { type: "host", hidden: true, cores: 2 };

  test.each([
    ["an unknown plan sends nothing", unknown, {}],
    ["a null plan deletes whole keys", null, { delete: "cpu,cores" }],
    ["a null field deletes its key", { ...value, cores: null }, { delete: "cores" }],
    ["a null part leaves the other parts", { ...value, hidden: null }, { cpu: "host,level=30" }],
    [
      "an unknown field is neither sent nor deleted",
      { type: "max", hidden: unknown, cores: unknown },
      { cpu: "max,hidden=1,level=30" },
    ],
    ["false is a value", { ...value, hidden: false }, { cpu: "host,hidden=0,level=30" }],
  ])("%s", (_, planned, params) => {
    expect(change(live, planned).params).toEqual(params);
  });

  test("what the plan does not change is not sent, whatever the VM has meanwhile", () => {
    expect(change({ cores: "8" }, value, { state: value }).params).toEqual({});
    expect(change({ cpu: "max", cores: "8" }, { ...value, cores: 4 }, { state: value }).params).toEqual({ cores: "4" });
  });

  test("what the VM has already, or has lost already, is not sent", () => {
    expect(change(live, value, { state: { cores: 1 } }).params).toEqual({});
    expect(change({}, null, { state: value }).params).toEqual({});
  });

  test("an empty object is kept, and keys that vanish make the block null", () => {
    expect(read({}, {})).toEqual({});
    expect(read({}, value)).toBeNull();
  });

  test("a needed part is demanded only where the VM is known to lack it", () => {
    expect(change({}, { hidden: true }).errors).toEqual([expect.stringMatching(/^type: Missing value/)]);
    expect(change({}, { hidden: true, type: unknown }).errors).toEqual([]);
    expect(change({}, { hidden: true }, { live: undefined, state: null }).errors).toEqual([]);
    expect(change(live, { hidden: false }, optIn)).toMatchObject({
      errors: [],
      params: { cpu: "host,hidden=0,level=30" },
    });
  });

  test("opt-in ownership reads what is configured, and deletes nothing", () => {
    expect(read(live, { cores: 1 }, optIn)).toEqual({ cores: 2 });
    expect(change(live, null, { ...optIn, state: value }).params).toEqual({});
    expect(change(live, { cores: 2 }, { ...optIn, state: value }).params).toEqual({});
  });

  test("a plan keeps the prior spelling of the same meaning", () => {
    expect(plan({ type: "host\n", cores: 3 }, value)).toEqual({ type: "host", cores: 3 });
  });

  test("each key is traced to the attribute behind it", () => {
    expect(Object.fromEntries(change({}, value).origins)).toEqual({ cpu: ["block"], cores: ["block", "cores"] });
  });
});

describe("a slot-keyed block", () => {
  const { read, plan, change } = exercise(blocks.network_device);
  const mac = (slot: number) => `BC:24:11:00:00:0${slot}`;
  const line = (slot: number) => `e1000=${mac(slot)},bridge=vmbr0`;
  const card = (slot: number) => ({ model: "e1000", mac_address: mac(slot), bridge: "vmbr0" });
  const live = { net0: line(0), net1: line(1), net2: line(2) };

  test.each([
    ["a null plan deletes every slot", null, { delete: "net0,net1,net2" }],
    ["so does an empty map", {}, { delete: "net0,net1,net2" }],
    [
      "no slot's change touches another",
      { net3: {}, net2: card(2), net0: card(0) },
      { net3: "virtio", delete: "net1" },
    ],
  ])("%s", (_, planned, params) => {
    expect(change(live, planned).params).toEqual(params);
  });

  test.each(["full", "opt-in"] as const)("in %s ownership the live MAC and model are carried over", (ownership) => {
    const planned = { net1: { model: unknown, mac_address: unknown, vlan_id: 5 } };
    expect(change(live, planned, { ownership, state: null }).params).toEqual({ net1: `${line(1)},tag=5` });
  });

  test("a MAC that changed since the state was read is not set back", () => {
    const { params } = change({ net0: line(9) }, { net0: { ...card(0), vlan_id: 5 } }, { state: { net0: card(0) } });
    expect(params).toEqual({ net0: `${line(9)},tag=5` });
  });

  test("a slot that vanished since the plan is not half rewritten", () => {
    expect(change({}, { net0: { ...card(0), vlan_id: 5 } }, { state: { net0: card(0) } })).toMatchObject({
      params: {},
      errors: [expect.stringContaining("net0 of VM 100 has changed since the plan")],
    });
  });

  test("computed values are unknown in a new slot, and kept in an old one", () => {
    expect(plan({ net0: { bridge: "vmbr0" }, net1: {} }, { net0: card(0) })).toEqual({
      net0: card(0),
      net1: { model: unknown, mac_address: unknown },
    });
  });

  test("an empty map is kept, and slots that vanish make the block null", () => {
    expect(read({}, {})).toEqual({});
    expect(read({}, { net0: card(0) })).toBeNull();
  });

  test("opt-in ownership reads the computed values of configured slots, and deletes nothing", () => {
    expect(read(live, { net1: {} }, optIn)).toEqual({ net1: { model: "e1000", mac_address: mac(1) } });
    expect(change(live, null, { ...optIn, state: { net1: card(1) } }).params).toEqual({});
  });

  test.each(["net32", "net01", "net", "NET0", "usb0", "constructor"])("%s is no slot", (slot) => {
    expect(change({}, { [slot]: {} }).errors).toEqual([expect.stringContaining("Invalid slot")]);
  });

  test("drives claim their slots, on any bus, and other devices claim none", () => {
    const claims = (family: "virtio" | "net") =>
      slotKeyed({ families: [family], description: "", fields: {} }).claims({ [`${family}0`]: {} });
    expect([claims("virtio"), claims("net")]).toEqual([[["virtio0", ["virtio0"]]], []]);
  });
});

test.each([
  ["cdrom", "disk"],
  ["disk", "cdrom"],
] as const)("a slot passes between blocks in one request when %s writes before %s", (...order) => {
  const live = { ide0: "local:100/vm-100-disk-0.raw,ssd=1,size=1G" };
  const context = createContext({ vmId: 100, live });
  const body = new ConfigBody();
  const write = {
    disk: () => blocks.disk.fillUpdateBody(null, blocks.disk.newValue(live, null, context), body, context),
    cdrom: () => blocks.cdrom.fillCreateBody(blocks.cdrom.newValue({ ide0: "none" }, null, context), body, context),
  };
  for (const name of order) write[name]();
  expect(body.toParams()).toEqual({ ide0: "none,media=cdrom" });
});
