import { fail } from "../../core/errors.js";
import { memoryOf, propertiesOf, type Values } from "../config/values.js";
import { parseHotplug } from "../schema/formats.js";
import { familyOf, slots } from "../schema/slots.js";

/** The MiB that a VM with memory hotplug has before any module. */
export const staticMemory = 1024;

/** Every total that whole modules add up to: 32 of 512 MiB, then 32 of twice that, and so on. */
export const memorySteps = [staticMemory];
for (let module = 0, total = staticMemory; module < 128; module++) {
  memorySteps.push((total += 512 * 2 ** Math.floor(module / 32)));
}

/** Refuses a memory layout that QEMU could not be started with. */
export function checkMemory(values: Values): void {
  const memory = memoryOf(values.memory);
  const numaKeys = slots("numa", 8).filter((key) => key in values);
  if (parseHotplug(values.hotplug).has("memory")) {
    if (values.numa !== "1") fail("NUMA needs to be enabled for memory hotplug");
    if (numaKeys.length > 0) fail("cannot enable memory hotplugging with custom NUMA topology");
    if (memory < staticMemory) fail(`minimum memory must be ${staticMemory}MB`);
    if (Object.keys(values).some((key) => familyOf(key) === "virtiofs")) {
      fail("Memory hotplug does not work in combination with virtio-fs.");
    }
    const next = memorySteps.findIndex((step) => step >= memory);
    const [below = 0, above = memory] = memorySteps.slice(Math.max(0, next - 1));
    if (next > 0 && above !== memory)
      fail(`memory size (${memory}) must be aligned to ${above - below} for hotplugging`);
  }
  if (values.numa !== "1") {
    if ("hugepages" in values)
      fail("numa needs to be enabled to use hugepages at /usr/share/perl5/PVE/QemuServer/Memory.pm line 388.");
    return;
  }
  let total = 0;
  for (const key of numaKeys) {
    const node = propertiesOf(key, values[key]);
    total += Number(node.memory) || fail(`missing NUMA node${key.slice(4)} memory value`);
    if (node.hostnodes && !node.policy) fail(`you need to define a policy for hostnode ${node.hostnodes}`);
  }
  if (total > 0 && total !== memory) fail("total memory for NUMA nodes must be equal to vm static memory");
}
