import { fail, failParameters } from "../../core/errors.js";
import { maxCpusOf, memoryOf } from "../config/values.js";
import { memorySteps, staticMemory } from "../power/memory.js";
import { guestIsUp } from "../power/guest-system.js";
import type { Change } from "./hotplug.js";

export async function plugCpus({ vm, config, value }: Change): Promise<true> {
  const most = maxCpusOf(config.values);
  const [current, wanted] = [Number(config.values.vcpus ?? most), Number(value ?? most)];
  if (wanted > most) fail("you can't add more vcpus than maxcpus");
  if (wanted < current && !guestIsUp(vm.cluster, vm.process)) {
    await vm.cluster.clock.sleep(6000);
    failParameters({ vcpus: `error unplugging cpu${current}` });
  }
  return true;
}

/** Memory comes and goes in whole modules, so the result may not be what was asked for. */
export async function plugMemory({ vm, config, value }: Change): Promise<string | true> {
  const [current, wanted] = [memoryOf(config.values.memory), memoryOf(value)];
  if (wanted === current) return true;
  if (wanted < staticMemory) {
    fail(`memory can't be lower than ${staticMemory} MB at /usr/share/perl5/PVE/QemuServer/Memory.pm line 219.`);
  }
  const most = memorySteps.at(-1) ?? 0;
  if (wanted > most) fail(`you cannot add more memory than max mem ${most} MB!`);
  if (wanted > current) return String(memorySteps.find((step) => step >= wanted));
  if (!guestIsUp(vm.cluster, vm.process)) {
    await vm.cluster.clock.sleep(21_000);
    failParameters({ [`dimm${memorySteps.indexOf(current) - 1}`]: "error unplug memory module" });
  }
  return String(memorySteps.findLast((step) => step <= wanted));
}
