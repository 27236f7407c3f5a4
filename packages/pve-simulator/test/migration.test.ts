import { expect, it } from "vitest";
import { simulate } from "./harness.js";

const vm = "/nodes/pve/qemu/100";

it("a VM with a VNC clipboard migrates only while it is stopped", async () => {
  const { sim } = await simulate();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, vga: "std,clipboard=vnc" });
  await sim.api("POST", `${vm}/status/start`);
  expect(await sim.api("GET", `${vm}/migrate`)).toMatchObject({ local_resources: ["clipboard=vnc"] });
  await expect(sim.api("POST", `${vm}/migrate`, { target: "pve2", online: 1 })).rejects.toThrow("migration aborted");
  await sim.api("POST", `${vm}/status/stop`);
  await sim.api("POST", `${vm}/migrate`, { target: "pve2" });
});

it("`1` stands alone in a storage map", async () => {
  const { sim } = await simulate();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100 });
  await expect(sim.api("POST", `${vm}/migrate`, { target: "pve2", targetstorage: "1,local:data" })).rejects.toThrow(
    "identity mapping cannot be combined with other mappings",
  );
});

it("a migration writes the size that an EFI disk's type stands for, even on shared storage", async () => {
  const { sim } = await simulate();
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, efidisk0: "shared:1" });
  await sim.api("PUT", `${vm}/config`, { efidisk0: "shared:100/vm-100-disk-0.raw,efitype=4m" });
  await sim.api("POST", `${vm}/migrate`, { target: "pve2" });
  expect(sim.vms.get(100).config.efidisk0).toContain("size=528K");
});
