import { describe, expect, it } from "vitest";
import { readRecording, recordingNames, type Recording, type Step } from "./replay/recording.js";
import { describeMismatch, replay } from "./replay/replay.js";
import { unmatched } from "./replay/unmatched.js";

const recordings = recordingNames().map(readRecording);

describe("recordings of Proxmox VE 9.2", () => {
  it.each(recordings)("$name", async (recording) => {
    const mismatches = await replay(recording);
    const listed = [...recording.steps.keys()].filter((index) => `${recording.name}#${index}` in unmatched);
    const unexpected = [...mismatches].filter(([index]) => !listed.includes(index));
    expect(unexpected.map(([index, found]) => describeMismatch(recording, index, found))).toEqual([]);
    expect(
      listed.filter((index) => !mismatches.has(index)),
      "listed as unmatched, but they match",
    ).toEqual([]);
  });
});

describe("the list of unmatched steps", () => {
  const steps = new Map(
    recordings.flatMap(({ name, steps }) => steps.map((step, index) => [`${name}#${index}`, step])),
  );

  it("holds under 3% of the steps", () => {
    expect(Object.keys(unmatched).length / steps.size).toBeLessThan(0.03);
  });

  it("names real steps, and none about configuration, disks or permissions", () => {
    for (const id of Object.keys(unmatched)) {
      expect(steps.get(id)?.path, id).toMatch(/^(?!.*\/(qemu|storage|access)\b)/);
      expect(steps.get(id)?.status, id).not.toBe(403);
    }
  });
});

describe("the replay notices", () => {
  async function mismatchesAfter(name: string, index: number, from: string | RegExp, to: string): Promise<number[]> {
    const { steps } = readRecording(name);
    const altered = JSON.stringify(steps[index]).replace(from, to);
    expect(altered).not.toBe(JSON.stringify(steps[index]));
    const recording: Recording = { name, steps: steps.with(index, JSON.parse(altered) as Step) };
    return [...(await replay(recording)).keys()];
  }

  it.each([
    ["another status", "http-protocol", 1, '"status":501', '"status":404'],
    ["another reason", "http-auth", 7, '"No ticket"', '"No cookie"'],
    ["another error text", "http-protocol", 9, "got ARRAY", "got LIST"],
    ["a string for a number", "http-protocol", 8, '"cores":3', '"cores":"3"'],
    ["a key too many", "http-protocol", 8, '"cores":3,', ""],
    ["another volume name", "volume-allocate", 25, "disk-1", "disk-2"],
    ["another size where only names vary", "update-order-random", 2, /size=\d+/, "size=77"],
    ["another task outcome", "volume-delete", 0, '"exitstatus":"OK"', '"exitstatus":"failed"'],
    ["a task on another node", "cluster-proxy", 32, "UPID:pve2", "UPID:pve"],
    ["a UUID that should have changed", "http-protocol", 14, /uuid=[0-9a-f]{8}/, "uuid=00000000"],
    ["another cause in a migration's log", "migrate-invalid", 19, "local cdrom drive", "local floppy drive"],
  ])("%s", async (_, name, index, from, to) => {
    expect(await mismatchesAfter(name, index, from, to)).toEqual([index]);
  });
});
