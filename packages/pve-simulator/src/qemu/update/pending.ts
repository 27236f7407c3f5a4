import { errorText } from "../../core/errors.js";
import type { Progress } from "../../tasks/task.js";
import { rebuildCloudInit } from "../cloudinit/drive.js";
import type { VmConfig } from "../config/file.js";
import { entriesOf } from "../config/values.js";
import { removeDrive, retireDrive } from "../drives/detach.js";
import { driveOrBlank, isCloudInit, printDrive } from "../drives/drive.js";
import { isDriveKey } from "../schema/slots.js";
import type { Vm } from "../vm.js";

/** Drops pending values that equal the running ones, and deletions of what is not set. Says whether there were any. */
export function dropNeedlessPending({ values, pending, deletes }: VmConfig): boolean {
  const unchanged = Object.keys(pending).filter((key) => pending[key] === values[key]);
  const unset = [...deletes.keys()].filter((key) => values[key] === undefined);
  for (const key of unchanged) delete pending[key];
  for (const key of unset) deletes.delete(key);
  return unchanged.length + unset.length > 0;
}

/** Applies everything that is pending to a stopped VM. What fails stays pending, and is returned by key. */
export async function applyPending(vm: Vm, config: VmConfig, progress: Progress): Promise<Record<string, string>> {
  const { values, pending, deletes } = config;
  const errors: Record<string, string> = {};
  const attempt = (key: string, action: () => Promise<void>): Promise<void> =>
    action().catch((error) =>
      progress.log((errors[key] = `unable to apply pending change ${key} : ${errorText(error)}`)),
    );

  for (const key of [...deletes.keys()].sort()) {
    await attempt(key, async () => {
      if (isDriveKey(key) && key in values) await removeDrive(vm, config, key, progress);
      deletes.delete(key);
      delete values[key];
    });
  }
  dropNeedlessPending(config);

  const changes = vm.cluster.random.shuffled(entriesOf(pending));
  for (const [key, value] of changes) {
    await attempt(key, async () => {
      values[key] = isDriveKey(key) && key in values ? await replaceDrive(vm, config, key, value, progress) : value;
      delete pending[key];
    });
  }
  vm.save(config);
  if (changes.some(([key, line]) => isDriveKey(key) && isCloudInit(driveOrBlank(key, line)))) {
    await rebuildCloudInit(vm, config);
  }
  return errors;
}

/** The old volume is listed as unused even if the new line names it again. Saving the file undoes that. */
async function replaceDrive(vm: Vm, config: VmConfig, key: string, line: string, progress: Progress): Promise<string> {
  const [before, after] = [driveOrBlank(key, config.values[key]), driveOrBlank(key, line)];
  await retireDrive(vm, config, before, progress);
  const certificate = after["ms-cert"];
  if (before.file !== after.file || certificate === before["ms-cert"] || !certificate?.startsWith("2023")) return line;
  return printDrive({ ...after, "ms-cert": after["pre-enrolled-keys"] === "1" ? "2023k" : undefined });
}
