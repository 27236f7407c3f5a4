import { expect, it } from "vitest";
import { dataOf, simulate, withToken } from "./harness.js";

it("the cluster's options decide which tags a user may set", async () => {
  const { sim, send } = await simulate();
  sim.seed.vm(100, {});
  sim.seed.vm(101, { tags: "seen" });
  sim.seed.vm(102, { tags: "unseen" });
  const token = withToken(sim.access.addToken({ "/vms/100": ["VM.Config.Options"], "/vms/101": ["VM.Audit"] }));
  await sim.api("PUT", "/cluster/options", {
    "registered-tags": "prod",
    "user-tag-access": "user-allow=existing,user-allow-list=web;prod",
  });
  expect(dataOf(await send("GET /cluster/options", {}, token))).toEqual({ "allowed-tags": ["seen", "web"] });

  const tag = async (tags: string) => (await send("PUT /nodes/pve/qemu/100/config", { tags }, token)).reason;
  expect(await tag("web;seen")).toBe("OK");
  for (const name of ["prod", "unseen", "new"]) {
    expect(await tag(name)).toBe(`Permission check failed (/, Sys.Modify for modifying tag '${name}')`);
  }
});

it("whoever may allocate a VM hands out no more than they hold", async () => {
  const { sim, send } = await simulate();
  const token = withToken(sim.access.addToken({ "/vms/100": ["VM.Allocate", "VM.Audit", "VM.Clone"] }));
  const grant = (roles: string) =>
    send("PUT /access/acl", { path: "/vms/100", roles, tokens: "root@pam!noperm" }, token);
  expect((await grant("PVETemplateUser")).status).toBe(200);
  for (const role of ["PVEVMAdmin", "NoAccess"]) {
    expect((await grant(role)).body).toMatchObject({ message: expect.stringContaining(`Cannot add role '${role}'`) });
  }
});
