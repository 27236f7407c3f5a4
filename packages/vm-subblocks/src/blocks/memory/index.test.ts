import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { memory } from "./index.js";

const { change } = checkBlock(memory, {
  reads: [
    [{ size: 4096 }, { memory: "4096" }, { memory: "current=4096" }],
    [
      { balloon: 0, hugepages: "2" },
      { balloon: "0", hugepages: "2" },
    ],
  ],
  writes: [
    [
      { memory: "512", hugepages: "2" },
      { size: 1024, hugepages: "2", shares: 0 },
      { memory: "1024", shares: "0" },
    ],
    [{ memory: "512", balloon: "0" }, {}, { delete: "memory,balloon" }],
  ],
  refuses: [
    [{ size: 0 }, /^size: /],
    [{ size: 1024, balloon: 1025 }, /^balloon: .*above the size of 1024/],
    [{ balloon: 513 }, /above the size of 512/],
  ],
});

test("a new size is held against an inherited balloon", () => {
  const { errors } = change({ memory: "4096", balloon: "2048" }, { size: 1024 }, { ownership: "opt-in" });
  expect(errors).toEqual([expect.stringContaining("balloon is 2048 MiB")]);
});
