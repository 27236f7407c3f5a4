import { expect, test } from "vitest";
import { checkBlock } from "../../../test/check-block.js";
import { initialization } from "./index.js";

const KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB a@b";
const DRIVE = "local:vm-100-cloudinit,media=cdrom";
const MASK = "**********";
const drive = { datastore_id: "local", interface: "ide2" };
const account = (user_account: object) => ({ user_account });
const card = (net0: object) => ({ ip_config: { net0 } });

const { read, change } = checkBlock(initialization, {
  reads: [
    [drive, { ide2: DRIVE }, { ide2: "local:100/vm-100-cloudinit.qcow2,media=cdrom,size=4M" }],
    [
      { dns: { servers: ["192.0.2.1", "::1"] } },
      ...[" ", ",", ";"].map((gap) => ({ nameserver: `192.0.2.1${gap}::1` })),
    ],
    [account({ keys: [KEY, KEY] }), { sshkeys: encodeURIComponent(`${KEY}\r\n\n${KEY}\n`) }],
    [card({ ipv4: { address: "192.0.2.9/24", gateway: "192.0.2.1" } }), { ipconfig0: "gw=192.0.2.1,ip=192.0.2.9/24" }],
    [{ vendor_data_file_id: "local:snippets/a.yaml" }, { cicustom: "vendor=local:snippets/a.yaml" }],
    [null, { ciuser: " ", ipconfig0: " ", cicustom: " " }, { cipassword: MASK }, { ide2: "none,media=cdrom" }],
  ],
  keeps: [
    [account({ keys: ["1024 35 1234 old"] }), { sshkeys: "1024%2035%201234%20old" }],
    [account({ keys: [`# Ann\r\n${KEY}\r\n`] }), { sshkeys: encodeURIComponent(KEY) }],
    [{ ...drive, dns: { servers: [] }, ip_config: {}, user_account: {} }, { ide2: DRIVE }],
  ],
  writes: [
    [{}, { datastore_id: "local", upgrade: false }, { ide2: "local:cloudinit", ciupgrade: "0" }],
    [{ ide2: "none,media=cdrom" }, { datastore_id: "local" }, { ide3: "local:cloudinit" }],
    [{ ide2: DRIVE }, { interface: "scsi1" }, { scsi1: "local:cloudinit", delete: "ide2" }],
    [
      {},
      account({ keys: [`${KEY}\n`], password: "a,b c\n" }),
      { sshkeys: encodeURIComponent(KEY), cipassword: "a,b c" },
    ],
    [{ ipconfig0: "ip=dhcp" }, card({ ipv6: { address: "auto" } }), { ipconfig0: "ip6=auto" }],
    [
      { ide2: DRIVE, ciuser: "ann", cipassword: MASK, ipconfig3: "ip=dhcp" },
      null,
      { delete: "ide2,ipconfig3,cipassword,ciuser" },
    ],
  ],
  refuses: [
    [{ interface: "virtio0" }, /^interface: /],
    [{ interface: "ide0" }, /^datastore_id: Missing value/],
    [{ ip_config: { ipconfig0: {} } }, /Invalid slot.*`net0` to `net31`/],
    ...["192.0.2.9", "192.0.2.256/24", "192.0.2.9/33", "auto"].map(
      (address) => [card({ ipv4: { address } }), /ipv4.address: /] as const,
    ),
    [card({ ipv6: { address: "2001:db8:::1/64" } }), /ipv6.address: /],
    [card({ ipv4: { address: "dhcp", gateway: "192.0.2.1" } }), /gateway needs a static address/],
    [{ dns: { servers: ["192.0.2.1 192.0.2.2"] } }, /^dns.servers/],
    [account({ keys: [KEY.replace("AQEB a@b", "")] }), /^user_account.keys.0: Invalid SSH key/],
    [account({ keys: ["-----BEGIN OPENSSH PRIVATE KEY-----"] }), /^(?!.*PRIVATE).*Invalid SSH key/],
    [account({ password: MASK }), /^user_account.password: /],
    [account({ password: "a", password_wo: "b" }), /password.*password_wo/],
  ],
});

test("the masked password reads as the prior one, and is not sent with other changes", () => {
  const state = account({ password: "a" });
  expect(read({ cipassword: MASK }, state)).toEqual(state);
  expect(read({}, state)).toBeNull();
  expect(change({ cipassword: MASK }, account({ password: "a", username: "b" }), { state }).params).toEqual({
    ciuser: "b",
  });
});

test("the write-only password is sent when its version changes, and deleted with it", () => {
  const sent = (wanted: object) =>
    change({ cipassword: MASK }, account(wanted), { state: account({ password_wo_version: 1 }) }).params;
  expect(sent({ password_wo: "a", password_wo_version: 1 })).toEqual({});
  expect(sent({ password_wo: "a", password_wo_version: 2 })).toEqual({ cipassword: "a" });
  expect(sent({})).toEqual({ delete: "cipassword" });
});

test("an inherited gateway stays with a static address, and goes with DHCP", () => {
  const sent = (address: string) =>
    change({ ipconfig0: "ip=192.0.2.9/24,gw=192.0.2.1" }, card({ ipv4: { address } }), { ownership: "opt-in" }).params;
  expect(sent("192.0.2.8/24")).toEqual({ ipconfig0: "ip=192.0.2.8/24,gw=192.0.2.1" });
  expect(sent("dhcp")).toEqual({ ipconfig0: "ip=dhcp" });
});

test("the drive avoids claimed slots, and moves to a new storage without being sent again", () => {
  expect(change({}, { datastore_id: "local" }, { claimedSlots: new Set(["ide2"]) }).params).toEqual({
    ide3: "local:cloudinit",
  });
  expect(change({ ide2: DRIVE }, { ...drive, datastore_id: "data" })).toMatchObject({
    params: {},
    steps: [{ kind: "move", slot: "ide2", storage: "data" }],
  });
});

test.each([
  [{}, account({ username: "a" }), "has no drive"],
  [{ ide2: DRIVE }, { ...drive, ...account({ username: "a" }) }, "first-boot steps again"],
  [{}, { ...drive, ...account({ username: "a" }), user_data_file_id: "local:snippets/a" }, "displaces user_account"],
])("from %j to %j, warns: %s", (live, value, words) => {
  expect(change(live, value).warnings).toEqual([expect.stringContaining(words)]);
});
