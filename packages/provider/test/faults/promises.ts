import assert from "node:assert/strict";
import { viewOf } from "../model/server-view.js";
import { PASSWORDS } from "./scenarios.js";
import { ID, type Stage } from "./stage.js";

const ourIds = ({ sim, foreign }: Stage): number[] => sim.vms.ids().filter((id) => !foreign.has(id));

/** No volume is freed, and no slot gets another volume, unless the plan said so. */
function keepsData(stage: Stage): void {
  const { sim, before, scenario } = stage;
  const givenUp = scenario.frees.map((slot) => before?.owned.get(slot)?.identity);
  const left = stage.dataVolumes().map(({ identity }) => identity);
  const lost = stage.volumes.filter((identity) => !left.includes(identity) && !givenUp.includes(identity));
  assert.deepEqual(lost, [], "Volumes were freed");
  if (before === undefined || !sim.vms.has(ID)) return;
  const after = viewOf(sim, ID);
  for (const [slot, { identity }] of before.owned) {
    const isKept = slot in ((scenario.to?.disk as object | undefined) ?? {});
    if (isKept) assert.equal(after.owned.get(slot)?.identity, identity, `${slot} has other data`);
  }
  assert.equal(after.leaves.get("net0.macaddr"), before.leaves.get("net0.macaddr"), "The MAC address changed");
}

/** Every VM that we made is in the state or gone, so none has left the state while it exists. */
function tracksVms(stage: Stage): void {
  const orphans = ourIds(stage).filter((id) => id !== stage.resource.state?.id);
  assert.deepEqual(orphans, [], "VMs exist that the state does not have");
}

function sparesOthers({ sim, foreign }: Stage): void {
  for (const [id, vm] of foreign) assert.deepEqual(sim.vms.get(id), vm, `VM ${id} was touched`);
}

export function keepsSecrets({ sim, said, resource }: Stage, log: string): void {
  const text = `${said.join("\n")}\n${log}`;
  // A ticket starts with PVE, and a CSRF token with its time in hex.
  assert.doesNotMatch(text, /PVE(:|%3A)root|\b[0-9A-F]{8}:[\w+/]{20,}/, "A ticket was shown");
  for (const secret of [sim.password, ...PASSWORDS]) assert.ok(!text.includes(secret), `${secret} was shown`);
  assert.ok(!JSON.stringify(resource.state).includes(PASSWORDS[2]), "The write-only password is in the state");
}

/** What must hold at any time, whatever has gone wrong. */
export function checkPromises(stage: Stage): void {
  keepsData(stage);
  tracksVms(stage);
  sparesOthers(stage);
}

/** What an apply has made of the cluster, without the names and addresses that Proxmox picks. */
export function resultOf(stage: Stage) {
  const { sim, before } = stage;
  const vms = ourIds(stage).map((id) => {
    const { node, status, pool, pending, leaves, owned, unused, config } = viewOf(sim, id);
    const settled = [...leaves].filter(([leaf]) => !/meta|vmgenid|uuid|macaddr|unused|\.file|cipassword/.test(leaf));
    const disks = [...owned].map(([slot, { storage, gibibytes, isEmpty }]) => {
      // A seeded volume has forgotten its image.
      return [slot, { storage, gibibytes, isEmpty: before?.owned.has(slot) ? undefined : isEmpty }];
    });
    const hasNewPassword = config.cipassword !== before?.config.cipassword;
    const parts = { config: Object.fromEntries(settled), disks: Object.fromEntries(disks) };
    return { node, status, pool, pending, unused: unused.length, hasNewPassword, ...parts };
  });
  return { vms, volumes: stage.dataVolumes().length };
}
