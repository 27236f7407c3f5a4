import fc from "fast-check";
import { DISKS, NICS, OPTIONS, type Value } from "./options.js";

/** What a user does to the configuration. A `pick` chooses among whatever there is at the time. */
export type Edit =
  | { readonly set: string; readonly to: Value }
  | { readonly unset: number; readonly depth: number }
  | { readonly attach: number; readonly at: string }
  | { readonly reslot: string; readonly at: string }
  | { readonly delete: string };

/** What someone else does to the VM: a call below its path, or a storage driver attaching a volume of its own. */
export type OutsideEdit = readonly [method: "PUT" | "POST", path: string, params: object] | "storage driver";

export interface Round {
  readonly outside: readonly OutsideEdit[];
  readonly edits: readonly Edit[];
  /** Picks a value that is not known until the apply. */
  readonly unknown: number | null;
}

/** The life of one VM. Each round ends in an apply. */
export interface History {
  readonly type: "proxmox_vm" | "proxmox_cloned_vm";
  readonly isLinked: boolean;
  /** Whether the answer to the request that makes the VM is lost, so that it must be known by its looks. */
  readonly losesAnswer: boolean;
  readonly seed: number;
  readonly start: readonly Edit[];
  readonly rounds: readonly Round[];
}

const WEIGHTS = { disk: 14, lifecycle: 9, network_device: 6, settings: 6, initialization: 5, cdrom: 3 };
const pick = fc.nat(999);
const disk = fc.constantFrom(...DISKS);

const set = fc.oneof(
  ...Object.entries(OPTIONS).map(([name, options]) => ({
    weight: WEIGHTS[name] ?? 1,
    arbitrary: fc.constantFrom(...options.flatMap(({ path, values }) => values.map((to) => ({ set: path, to })))),
  })),
);

const edit = fc.oneof(
  { weight: 20, arbitrary: set },
  { weight: 9, arbitrary: fc.record({ unset: pick, depth: fc.integer({ min: 1, max: 4 }) }) },
  { weight: 1, arbitrary: fc.record({ attach: pick, at: disk }) },
  { weight: 1, arbitrary: fc.record({ reslot: disk, at: disk }) },
  { weight: 1, arbitrary: fc.record({ delete: fc.constantFrom(...DISKS, ...NICS, "vga", "ide0", "serial0") }) },
);

const put = (params: object): OutsideEdit => ["PUT", "/config", params];

const outside = fc.constantFrom<OutsideEdit>(
  put({ cores: 3 }),
  put({ description: "edited by hand", tags: "manual" }),
  put({ memory: 4096 }),
  put({ vga: "vmware,memory=64" }),
  put({ net1: "e1000,bridge=vmbr1,tag=99" }),
  put({ scsi1: "data:1,backup=0" }),
  put({ ide0: "none,media=cdrom" }),
  put({ boot: "order=net0" }),
  put({ ciuser: "manual", ipconfig0: "ip=dhcp" }),
  ...["net0", "scsi1", "sata0", "cpu", "name", "cipassword"].map((key) => put({ delete: key })),
  ["PUT", "/resize", { disk: "scsi0", size: "+1G" }],
  ["POST", "/move_disk", { disk: "scsi0", storage: "data", delete: 1 }],
  ["POST", "/status/stop", {}],
  ["POST", "/status/start", {}],
  ["POST", "/status/reboot", {}],
  ["POST", "/migrate", { target: "pve2", online: 1, "with-local-disks": 1 }],
  "storage driver",
);

const round = fc.record({
  outside: fc.oneof(fc.constant([]), fc.array(outside, { maxLength: 2 })),
  edits: fc.array(edit, { minLength: 1, maxLength: 7 }),
  unknown: fc.option(pick, { freq: 2 }),
});

export const histories: fc.Arbitrary<History> = fc.noBias(
  fc.record({
    type: fc.constantFrom("proxmox_vm", "proxmox_cloned_vm"),
    isLinked: fc.boolean(),
    losesAnswer: fc.boolean(),
    seed: fc.noShrink(pick),
    start: fc.array(set, { maxLength: 30, size: "max" }),
    rounds: fc.array(round, { minLength: 1, maxLength: 20, size: "max" }),
  }),
);
