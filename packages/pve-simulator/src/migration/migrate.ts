import { sshFailure } from "../cluster/proxy.js";
import { errorText, fail, withPrefix } from "../core/errors.js";
import { timestamp } from "../core/timestamp.js";
import type { VmConfig } from "../qemu/config/file.js";
import { fixedSize } from "../qemu/drives/copy.js";
import { drivesOf, isCloudInit, printDrive } from "../qemu/drives/drive.js";
import { discardVolumes } from "../qemu/drives/volumes.js";
import { checkStartable } from "../qemu/power/startable.js";
import { checkLock, Vm } from "../qemu/vm.js";
import { splitVolid, type Volume } from "../storage/volume.js";
import { silent, type Task } from "../tasks/task.js";
import type { Worker } from "../tasks/tasks.js";
import { copyToTarget } from "./copy.js";
import { hasVncClipboard, hostDevices } from "./devices.js";
import { referencesOf, renameVolumes } from "./references.js";
import { destinationOf, scanVolumes, type LocalVolume, type Migration } from "./scan.js";

/** How long the memory of a running VM takes to cross, beyond the task's own time. */
const memoryTransfer = 1500;

/** Starts a `qmigrate` task. Its exit status says only that it failed; the cause is in its log. */
export function startMigration(migration: Migration): Task {
  const { vm } = migration;
  return vm.cluster.tasks.start(vm, { type: "qmigrate", id: vm.vmid, paced: true }, (worker) =>
    new Run(migration, worker).toEnd(),
  );
}

class Run {
  readonly #vm: Vm;
  /** The same VM as the target node sees it. */
  readonly #there: Vm;
  readonly #startedAt: number;
  readonly #copies = new Map<LocalVolume, Volume>();
  /** From here on a failure is `migration problems`. */
  #isLive = false;

  constructor(
    private readonly migration: Migration,
    private readonly worker: Worker,
  ) {
    const { vm, target } = migration;
    this.#vm = vm;
    this.#there = new Vm({ cluster: vm.cluster, caller: vm.caller, node: target }, vm.vmid);
    this.#startedAt = vm.cluster.clock.now();
  }

  async toEnd(): Promise<void> {
    try {
      await this.#vm.locked(() => this.#migrate());
      this.#log(`migration finished successfully (${this.#duration})`);
    } catch (error) {
      const cause = errorText(error).trimEnd();
      if (this.#isLive) this.#log(`ERROR: migration finished with problems (${this.#duration})`);
      else this.#log(`ERROR: migration aborted (${this.#duration}): ${cause}`);
      fail(this.#isLive ? "migration problems" : "migration aborted");
    }
  }

  async #migrate(): Promise<void> {
    const vm = this.#vm;
    const { target } = this.migration;
    const config = vm.load();
    await this.#prepare(config);
    this.#log(`starting migration of VM ${vm.vmid} to node '${target.name}' (${target.address})`);
    config.values.lock = "migrate";
    vm.save(config);
    try {
      const volumes = await this.#sendFiles(config);
      if (vm.running) await this.#goLive(config, volumes);
      this.#adoptCopies(config);
    } catch (error) {
      this.#log(`ERROR: ${this.#isLive ? "online migrate failure - " : ""}${errorText(error).trimEnd()}`);
      this.#log(`aborting phase ${this.#isLive ? 2 : 1} - cleanup resources`);
      // The mirrors were made by the start on the target, which never reported them, so they stay behind.
      const sent = [...this.#copies].filter(([{ mirrored }]) => !mirrored).map(([, { volid }]) => volid);
      await discardVolumes(this.#there, sent, this.worker);
      throw error;
    } finally {
      delete config.values.lock;
      vm.save(config);
    }
    vm.requireOnNode().node = target.name;
    await discardVolumes(
      vm,
      [...this.#copies.keys()].map(({ volume }) => volume.volid),
      this.worker,
    );
  }

  async #prepare(config: VmConfig): Promise<void> {
    const { vm, target, online, force } = this.migration;
    checkLock(config);
    if (vm.running && !online) fail("can't migrate running VM without --online");
    const { local, mapped } = hostDevices(vm.cluster, config.values, vm.running);
    const blocking = local.filter((key) => !mapped.some((device) => device.key === key));
    if (blocking.length > 0 && !force) fail(`can't migrate VM which uses local devices: ${blocking.join(", ")}`);
    const missing = mapped.filter(({ nodes }) => !nodes.includes(target.name)).map(({ key }) => key);
    if (missing.length > 0) fail(`can't migrate to '${target.name}': missing mapped devices ${missing.join(", ")}`);
    if (vm.running && mapped.length > 0) {
      const names = mapped.map(({ key, name }) => `${key}:${name}`).join(", ");
      fail(`can't live migrate running VM which uses following mapped devices: ${names}`);
    }
    if (vm.running && hasVncClipboard(config.values)) {
      fail("VMs with 'clipboard' set to 'vnc' are not live migratable with QEMU/machine versions older than 10.1!");
    }
    for (const { volid } of referencesOf(config)) if (splitVolid(volid)) destinationOf(this.migration, volid);
    const failure = await sshFailure(vm.cluster, vm.node, target);
    if (failure === undefined) return;
    this.#log(`ssh: connect to host ${target.address} port 22: ${failure}`);
    fail("Can't connect to destination address using public key");
  }

  async #sendFiles(config: VmConfig): Promise<LocalVolume[]> {
    const volumes = withPrefix("Problem found while scanning volumes - ", () =>
      scanVolumes(this.migration, config, (line) => this.#log(line)),
    );
    for (const [key, drive] of drivesOf(config.values)) {
      const size = isCloudInit(drive) ? undefined : fixedSize(key, drive);
      if (size !== undefined) config.values[key] = printDrive({ ...drive, size: String(size) });
    }
    await this.worker.work();
    for (const local of volumes.filter(({ mirrored }) => !mirrored)) {
      const { volid } = local.volume;
      const copy = await copyToTarget(this.#there, local).catch((error) =>
        fail(`storage migration for '${volid}' to storage '${local.storage}' failed - ${errorText(error)}`),
      );
      this.#copies.set(local, copy);
      this.#log(`volume '${volid}' is '${copy.volid}' on the target`);
    }
    return volumes;
  }

  async #goLive(config: VmConfig, volumes: LocalVolume[]): Promise<void> {
    const { name } = this.migration.target;
    this.#isLive = true;
    this.#log(`starting VM ${this.#vm.vmid} on remote node '${name}'`);
    try {
      for (const local of volumes.filter(({ mirrored }) => mirrored))
        this.#copies.set(local, await copyToTarget(this.#there, local));
      const onTarget = structuredClone(config);
      this.#adoptCopies(onTarget);
      checkStartable(this.#there, onTarget, silent);
    } catch (error) {
      this.#log(`[${name}] ${errorText(error).trimEnd()}`);
      fail("remote command failed with exit code 255");
    }
    await this.worker.sleep(memoryTransfer);
  }

  /** Points the configuration at the copies. Their lines get the real size, and a mirror's also its format. */
  #adoptCopies(config: VmConfig): void {
    for (const [key, drive] of drivesOf(config.values)) {
      const [local, copy] = [...this.#copies].find(([{ volume }]) => volume.volid === drive.file) ?? [];
      if (!local || !copy) continue;
      const size = key === "efidisk0" || key === "tpmstate0" ? drive.size : String(local.volume.size);
      config.values[key] = printDrive({ ...drive, size, ...(local.mirrored && { format: copy.format }) });
    }
    renameVolumes(config, new Map([...this.#copies].map(([{ volume }, copy]) => [volume.volid, copy.volid])));
  }

  #log(line: string): void {
    this.worker.log(`${timestamp(this.#vm.cluster.clock)} ${line}`);
  }

  get #duration(): string {
    return `duration ${new Date(this.#vm.cluster.clock.now() - this.#startedAt).toISOString().slice(11, 19)}`;
  }
}
