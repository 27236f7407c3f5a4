import { describe, expect, it } from "vitest";
import { dataOf, simulate, withToken } from "./harness.js";

const vm = "/nodes/pve/qemu/100";
const MiB = 1024 ** 2;

describe("volume identity", () => {
  it("survives a move, a resize and both kinds of migration, across types of storage", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local:1" });
    const { identity } = sim.volumes.of(100, "scsi0") ?? {};
    await sim.api("POST", `${vm}/move_disk`, { disk: "scsi0", storage: "local-lvm", delete: 1 });
    await sim.api("PUT", `${vm}/resize`, { disk: "scsi0", size: "2G" });
    await sim.api("POST", `${vm}/migrate`, { target: "pve2", targetstorage: "data" });
    expect(sim.vms.get(100).config.scsi0).toBe("data:100/vm-100-disk-0.raw,size=2G");
    await sim.api("POST", "/nodes/pve2/qemu/100/status/start");
    await sim.api("POST", "/nodes/pve2/qemu/100/migrate", {
      target: "pve3",
      targetstorage: "local-lvm",
      online: 1,
      "with-local-disks": 1,
    });
    expect(sim.vms.get(100)).toMatchObject({ node: "pve3", status: "running" });
    expect(sim.volumes.all(100)).toMatchObject([{ volid: "local-lvm:vm-100-disk-0", identity, origins: [] }]);
  });

  it("is new for a clone, an import and a disk that is sent again", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local:0,import-from=local:import/disk.raw" });
    await sim.api("POST", `${vm}/clone`, { newid: 101 });
    const lineage = [sim.volumes.of(100, "scsi0")?.identity, sim.volumes.get("local:import/disk.raw")?.identity];
    expect(sim.volumes.of(101, "scsi0")?.origins).toEqual(lineage);
    await sim.api("PUT", `${vm}/config`, { scsi0: "local:1" });
    expect(sim.volumes.of(100, "scsi0")?.origins).toEqual([]);
    expect(sim.volumes.of(100, "unused0")?.identity).toBe(lineage[0]);
  });
});

describe("LVM-thin", () => {
  it("names volumes without folder or extension, and rounds them up to extents", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:0.01", ide2: "local-lvm:cloudinit" });
    expect(sim.vms.get(100).config).toMatchObject({
      scsi0: "local-lvm:vm-100-disk-0,size=10486K",
      ide2: "local-lvm:vm-100-cloudinit,media=cdrom",
    });
    expect(sim.volumes.of(100, "scsi0")?.size).toBe(12 * MiB);
    await expect(sim.api("PUT", `${vm}/resize`, { disk: "scsi0", size: "11M" })).rejects.toThrow("shrinking");
  });

  it("lets a linked clone outlive its template", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:1", template: 1 });
    await sim.api("POST", `${vm}/clone`, { newid: 101 });
    await sim.api("DELETE", vm);
    expect(sim.volumes.of(101, "scsi0")?.volid).toBe("local-lvm:vm-101-disk-0");
  });

  it("keeps a migrated template's volume a base", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:1", template: 1 });
    await sim.api("POST", `${vm}/migrate`, { target: "pve2" });
    expect(sim.volumes.get("local-lvm:base-100-disk-0", "pve2")).toBeDefined();
  });

  it("takes only raw images under a VM's own name, and no files", async () => {
    const { sim } = await simulate();
    const storage = "/nodes/pve/storage/local-lvm";
    await expect(sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "local-lvm:1,format=qcow2" })).rejects.toThrow(
      "unsupported format 'qcow2'",
    );
    await expect(
      sim.api("POST", `${storage}/content`, { vmid: 100, filename: "vm-101-a", size: "1M" }),
    ).rejects.toThrow("should be 'vm-100-*'");
    await expect(
      sim.api("POST", `${storage}/download-url`, {
        url: "https://files.test/a.iso",
        content: "iso",
        filename: "a.iso",
      }),
    ).rejects.toThrow("not a file based storage");
  });

  it("refuses a qcow2 disk in an offline migration, and leaves the VM as it was", async () => {
    const { sim } = await simulate();
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "data:1", scsi1: "local:1,format=qcow2" });
    const [before, volumes] = [sim.vms.get(100), sim.volumes.all(100)];
    await expect(sim.api("POST", `${vm}/migrate`, { target: "pve2", targetstorage: "local-lvm" })).rejects.toThrow(
      "migration aborted",
    );
    expect([sim.vms.get(100), sim.volumes.all(100)]).toEqual([before, volumes]);
  });
});

it("adds a ZFS storage, whose linked clones name their base and hold it", async () => {
  const { sim } = await simulate();
  await sim.api("POST", "/storage", { storage: "tank", type: "zfspool", pool: "rpool/data" });
  await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, scsi0: "tank:0.01", template: 1 });
  await sim.api("POST", `${vm}/clone`, { newid: 101 });
  expect(sim.volumes.of(101, "scsi0")).toMatchObject({ volid: "tank:base-100-disk-0/vm-101-disk-0", size: 11 * MiB });
  await expect(sim.api("DELETE", vm)).rejects.toThrow("still in use by linked clone");
});

describe("seeding", () => {
  it("lets a container hold an ID", async () => {
    const { sim, send } = await simulate();
    sim.seed.container(100);
    expect(sim.seed.vms(2)).toEqual([101, 102]);
    expect(dataOf(await send("GET /cluster/nextid"))).toBe("103");
    expect(dataOf(await send("GET /cluster/resources", { type: "vm" }))).toMatchObject([
      { id: "lxc/100", type: "lxc" },
      { id: "qemu/101", name: "vm-101", status: "stopped" },
      { id: "qemu/102" },
    ]);
    expect((await send("POST /nodes/pve/qemu", { vmid: 100 })).reason).toContain("CT 100 already exists");
    expect((await send(`GET ${vm}/config`)).reason).toContain("does not exist");
  });

  it("lets a reused ID show the previous VM's figures until the next cycle", async () => {
    const { sim } = await simulate({ speed: 0 });
    sim.seed.vm(100, { name: "old", template: 1 });
    await sim.api("DELETE", vm);
    await sim.api("POST", "/nodes/pve/qemu", { vmid: 100, name: "new" });
    expect(await sim.api("GET", "/cluster/resources", { type: "vm" })).toMatchObject([{ name: "old", template: 1 }]);
    await sim.clock.advance(10_000);
    expect(await sim.api("GET", "/cluster/resources", { type: "vm" })).toMatchObject([{ name: "new", template: 0 }]);
  });
});

describe("access", () => {
  it("gives a token exactly the chosen privileges", async () => {
    const { sim, send } = await simulate();
    sim.seed.vm(100, {}, { pool: "team" });
    const token = sim.access.addToken({ "/pool/team": ["VM.Audit"] });
    const write = () => send(`PUT ${vm}/config`, { cores: 2 }, withToken(token));
    expect([(await send(`GET ${vm}/config`, {}, withToken(token))).status, (await write()).status]).toEqual([200, 403]);
    sim.access.setPrivileges(token, { "/pool/team": ["PVEVMAdmin"] });
    expect((await write()).status).toBe(200);
    expect(() => sim.access.addToken({ "/": ["VM.Everything"] })).toThrow("neither a privilege nor a role");
  });

  it("makes a user and a token through the API, and forgets the token with its user", async () => {
    const { sim, send } = await simulate();
    await sim.api("POST", "/access/users", { userid: "ci@pve" });
    await sim.api("PUT", "/access/acl", { path: "/", users: "ci@pve", roles: "PVEAuditor" });
    const { value } = (await sim.api("POST", "/access/users/ci@pve/token/plan", { privsep: 0 })) as { value: string };
    const status = async () => (await send("GET /cluster/status", {}, withToken(`ci@pve!plan=${value}`))).status;
    expect(await status()).toBe(200);
    await sim.api("DELETE", "/access/users/ci@pve");
    expect([await status(), await sim.api("GET", "/access/acl")]).toEqual([401, []]);
  });

  it("moves a VM between pools only when told to, and all or nothing", async () => {
    const { sim } = await simulate();
    sim.seed.vm(100, {});
    sim.seed.vm(101, {}, { pool: "team" });
    await expect(sim.api("PUT", "/pools", { poolid: "pool1", vms: "100,101" })).rejects.toThrow(
      "'allow-move' is not set",
    );
    expect(sim.vms.get(100).pool).toBeUndefined();
    await sim.api("PUT", "/pools", { poolid: "pool1", vms: "100,101", "allow-move": 1 });
    await sim.api("DELETE", "/pools", { poolid: "team" });
    await expect(sim.api("DELETE", "/pools", { poolid: "pool1" })).rejects.toThrow("not empty (contains VM 100)");
  });
});

describe("locks, nodes and HA", () => {
  it("holds a VM's lock until it is released", async () => {
    const { sim, send } = await simulate();
    sim.seed.vms(1);
    const release = sim.locks.hold(100);
    expect((await send(`PUT ${vm}/config`, { cores: 2 })).reason).toBe("VM is locked (backup)");
    release();
    expect((await send(`PUT ${vm}/config`, { cores: 2 })).status).toBe(200);
  });

  it("loses quorum with the second of three nodes", async () => {
    const { sim, send } = await simulate();
    sim.nodes.down("pve2");
    expect((await send("POST /nodes/pve/qemu", { vmid: 100 })).status).toBe(200);
    sim.nodes.down("pve3");
    expect((await send("POST /nodes/pve/qemu", { vmid: 101 })).reason).toBe("cluster not ready - no quorum?");
  });

  it("drops a stop that follows a start within one HA round, and obeys a later one", async () => {
    const { sim } = await simulate({ speed: 0 });
    sim.seed.vms(1);
    const statusAfter = async (...actions: string[]) => {
      for (const action of actions) await sim.api("POST", `${vm}/status/${action}`);
      await sim.clock.advance(10_000);
      return sim.vms.get(100).status;
    };
    await sim.api("POST", "/cluster/ha/resources", { sid: "vm:100", state: "stopped" });
    expect([await statusAfter(), await statusAfter("start", "stop"), await statusAfter("stop")]).toEqual([
      "stopped",
      "running",
      "stopped",
    ]);
  });

  it("relocates a managed VM that cannot start where it is", async () => {
    const { sim } = await simulate({ speed: 0 });
    sim.seed.vm(100, { net0: "virtio=BC:24:11:00:00:01,bridge=vmbr1" });
    sim.nodes.removeBridge("pve", "vmbr1");
    sim.timing.haInterval = 100;
    await sim.api("POST", "/cluster/ha/resources", { sid: "vm:100" });
    await sim.clock.advance(100);
    expect(sim.tasks.all().map(({ type, node }) => `${type} ${node}`)).toEqual([
      "qmstart pve",
      "qmstart pve",
      "qmigrate pve",
      "qmstart pve2",
    ]);
    expect(sim.vms.get(100).status).toBe("running");
  });
});

describe("guests", () => {
  const nics = {
    agent: 1,
    net0: "virtio=BC:24:11:00:00:01,bridge=vmbr0",
    net2: "virtio=BC:24:11:00:00:02,bridge=vmbr0",
  };

  it("report addresses from ipconfig or a lease, once it is time", async () => {
    const { sim } = await simulate({ speed: 0 });
    sim.seed.vm(100, { ...nics, ipconfig2: "ip=198.51.100.7/24,ip6=auto" });
    sim.guests.setAll({ addressTime: 5000 });
    await sim.api("POST", `${vm}/status/start`);
    const addresses = async () => {
      const { result } = (await sim.api("GET", `${vm}/agent/network-get-interfaces`)) as {
        result: { "ip-addresses": { "ip-address": string }[] }[];
      };
      return result.slice(1).map((nic) => nic["ip-addresses"].map((address) => address["ip-address"]));
    };
    expect(await addresses()).toEqual([["fe80::be24:11ff:fe00:1"], ["fe80::be24:11ff:fe00:2"]]);
    await sim.clock.advance(5000);
    expect(await addresses()).toEqual([
      ["10.0.0.102", "fe80::be24:11ff:fe00:1"],
      ["198.51.100.7", "2001:db8::be24:11ff:fe00:2", "fe80::be24:11ff:fe00:2"],
    ]);
  });

  it.each([
    ["demo", "OK"],
    ["single", "VM quit/powerdown failed - got timeout"],
  ] as const)("on an empty disk in the %s cluster end a shutdown with %s", async (cluster, exitStatus) => {
    const { sim, send } = await simulate({ cluster });
    sim.seed.vms(1, { running: true });
    await send(`POST ${vm}/status/shutdown`);
    await sim.tasks.idle();
    expect(sim.tasks.all()).toMatchObject([{ exitStatus }]);
  });

  it("answer `cloud-init status`", async () => {
    const { sim } = await simulate({ speed: 0 });
    sim.seed.vm(100, nics);
    sim.guests.set(100, { cloudInit: { time: 5000, result: "error" } });
    await sim.api("POST", `${vm}/status/start`);
    const exec = (...flags: string[]) =>
      sim.api("POST", `${vm}/agent/exec`, { command: ["cloud-init", "status", ...flags] });
    const status = (started: unknown) => sim.api("GET", `${vm}/agent/exec-status`, started as { pid: number });
    expect(await status(await exec())).toMatchObject({ exitcode: 0, "out-data": "status: running\n" });
    const waiting = await exec("--wait");
    expect(await status(waiting)).toEqual({ exited: 0 });
    await sim.clock.advance(5000);
    expect(await status(waiting)).toMatchObject({ exitcode: 1, "out-data": "status: error\n" });
  });

  it("can lack an agent, and ignore shutdown and unplug each by itself", async () => {
    const { sim } = await simulate();
    sim.seed.vm(100, nics, { running: true });
    sim.guests.set(100, { agent: false, obeysShutdown: false });
    await expect(sim.api("POST", `${vm}/agent/ping`)).rejects.toThrow("QEMU guest agent is not running");
    await expect(sim.api("POST", `${vm}/status/shutdown`, { timeout: 5 })).rejects.toThrow("got timeout");
    await sim.api("PUT", `${vm}/config`, { delete: "net2" });
    sim.guests.set(100, { obeysUnplug: false });
    await expect(sim.api("PUT", `${vm}/config`, { delete: "net0" })).rejects.toThrow("hotplug problem");
    await sim.api("POST", `${vm}/status/shutdown`);
    expect(sim.vms.get(100).status).toBe("stopped");
  });
});
