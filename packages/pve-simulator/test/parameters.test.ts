import { expect, it } from "vitest";
import { dataOf, simulate } from "./harness.js";

const local = "/nodes/pve/storage/local";

it.each([
  [
    "PUT /access/acl",
    { path: "/", roles: "NoAccess", users: "nobody" },
    "users",
    "does not look like a valid user name",
  ],
  [
    "PUT /access/acl",
    { path: "/", roles: "NoAccess", tokens: "root@pam" },
    "tokens",
    "does not look like a valid token ID",
  ],
  ["PUT /access/acl", { path: "/", roles: "NoAccess", groups: "a/b" }, "groups", "contains invalid characters"],
  ["POST /nodes/pve/qemu/100/status/start", { targetstorage: "a/b" }, "targetstorage", "illegal characters"],
  ["PUT /cluster/ha/resources/100", { delete: "a".repeat(4097) }, "delete", "may only be 4096 characters"],
  [`POST ${local}/upload`, { tmpfilename: "a.iso" }, "tmpfilename", "does not match the regex pattern"],
  ["POST /nodes/pve/status", { command: "halt" }, "command", "enumeration 'reboot, shutdown'"],
  ["POST /nodes/pve/qemu/100/remote_migrate", {}, "target-endpoint", "is missing"],
  [`POST ${local}/oci-registry-pull`, {}, "reference", "is missing"],
])("%s checks its parameters (%#)", async (call, params, name, problem) => {
  const { send } = await simulate();
  expect(await send(call, params)).toMatchObject({
    status: 400,
    body: { errors: { [name]: expect.stringContaining(problem) } },
  });
});

it("a login checks its realm and privileges", async () => {
  const { send } = await simulate();
  const { body } = await send(
    "POST /access/ticket",
    { username: "root", password: "x", realm: "1", path: "/", privs: "VM.Fly" },
    {},
  );
  expect(body).toMatchObject({
    errors: { realm: expect.stringContaining("valid realm"), privs: expect.stringContaining("VM.Fly") },
  });
});

it.each([
  [`GET ${local}/import-metadata`, { volume: "iso/blank.iso" }, "invalid content type 'iso'"],
  [`GET ${local}/import-metadata`, { volume: "import/disk.qcow2" }, "invalid format"],
  [`POST ${local}/content/iso/blank.iso`, { target: "iso/b.iso" }, "Permission check failed (user != root@pam)"],
])("%s refuses %j", async (call, params, reason) => {
  const { send } = await simulate();
  expect(await send(call, params)).toMatchObject({ reason });
});

it("a storage's index names all that is below it", async () => {
  const { send } = await simulate();
  expect(dataOf(await send(`GET ${local}`))).toHaveLength(11);
});

it("`_dc` is allowed on every call", async () => {
  const { send } = await simulate();
  expect(await send("GET /version", { _dc: "1" })).toMatchObject({ status: 200 });
});

it("a bare value may follow a default key that was named with 0, and nothing else", async () => {
  const { sim } = await simulate();
  const create = (agent: string) => sim.api("POST", "/nodes/pve/qemu", { vmid: 100, agent });
  await expect(create("enabled=1,0")).rejects.toThrow("duplicate key");
  await expect(create("0,1")).rejects.toThrow("duplicate key");
  await create("enabled=0,1");
});

it.each([
  ["POST /pools", { poolid: "my pool" }, "Permission check failed (, Pool.Allocate)"],
  ["POST /nodes/pve/qemu/100/clone", { newid: "1 2" }, "Permission check failed"],
])("%s is refused for a token before it is validated, if %j spoils the ACL path", async (call, params, reason) => {
  const { send } = await simulate();
  expect(await send(call, params)).toMatchObject({ status: 403, reason });
});

it("a VM that is named twice is already in the pool the second time", async () => {
  const { send } = await simulate();
  expect((await send("PUT /pools", { poolid: "pool1", vms: "100,100" })).reason).toContain("already a pool member");
});
