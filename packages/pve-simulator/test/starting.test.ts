import { describe, expect, it } from "vitest";
import { simulate } from "./harness.js";

const vm = "/nodes/pve/qemu/100";

async function created(keys: Record<string, string>) {
  const { sim } = await simulate({ cpus: 2 });
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, ...keys });
  return sim;
}

describe("starting a VM", () => {
  it.each([
    [{ net0: "virtio,bridge=vmbr0,mtu=9000" }, "netdev net0: MTU '9000' is bigger than the bridge MTU '1500'"],
    [{ net0: "virtio,bridge=vmbr0,mtu=500" }, "smaller than the IP minimum MTU '576'"],
    [{ net0: "e1000,bridge=vmbr9" }, "start failed: QEMU exited with code 1"],
    [{ cpu: "host", kvm: "0" }, "start failed: QEMU exited with code 1"],
    [{ affinity: "4-7" }, "start failed: QEMU exited with code 1"],
    [{ cpu: "cortex-a57" }, "CPU model 'cortex-a57' does not exist for configured vCPU architecture"],
    [{ cpu: "kvm32", bios: "ovmf" }, "OVMF (UEFI) BIOS is not supported on 32-bit CPU types"],
    [{ machine: "pc-q35-9.2+pve2" }, "(max feature level for 9.2 is pve1) is too old"],
    [{ parallel0: "/dev/parport0", serial0: "/dev/none" }, "no such serial device"],
  ])("with %j fails", async (keys, problem) => {
    const sim = await created(keys);
    await expect(sim.api("POST", `${vm}/status/start`)).rejects.toThrow(problem);
    expect(sim.vms.get(100).status).toBe("stopped");
  });

  it("warns of each MTU that it ignores", async () => {
    const sim = await created({ net0: "e1000,bridge=vmbr0,mtu=9000", net1: "virtio,mtu=1400", affinity: "1-7" });
    await sim.api("POST", `${vm}/status/start`);
    expect(await sim.api("GET", "/nodes/pve/tasks", { limit: 1 })).toMatchObject([{ status: "WARNINGS: 2" }]);
  });

  it("works with the MTU of a seeded configuration", async () => {
    const { sim } = await simulate();
    sim.seed.vm(100, { net0: "virtio=BC:24:11:00:00:01,bridge=vmbr7,mtu=9000" });
    await sim.api("POST", `${vm}/status/start`);
    expect(sim.vms.get(100).status).toBe("running");
  });
});

describe("the guest agent", () => {
  it("reads what it wrote, counts processors, and shuts down without applying what is pending", async () => {
    const sim = await created({ agent: "1", cores: "2" });
    await expect(sim.api("POST", `${vm}/agent/fstrim`)).rejects.toThrow("VM 100 is not running");
    await sim.api("POST", `${vm}/status/start`);

    const read = (params: object) => sim.api("GET", `${vm}/agent/file-read`, { file: "/a", ...params });
    await expect(read({})).rejects.toThrow("No such file");
    await sim.api("POST", `${vm}/agent/file-write`, { file: "/a", content: "hello" });
    expect(await read({})).toEqual({ content: "hello", "bytes-read": 5 });
    expect(await read({ offset: 1, count: 2 })).toEqual({ content: "el", "bytes-read": 2, truncated: 1 });
    expect(await sim.api("POST", `${vm}/agent`, { command: "get-vcpus" })).toMatchObject({ result: { length: 2 } });

    await sim.api("PUT", `${vm}/config`, { cores: 1 });
    await sim.api("POST", `${vm}/agent/shutdown`);
    expect(sim.vms.get(100)).toMatchObject({ status: "stopped", pending: { cores: "1" } });
  });
});
