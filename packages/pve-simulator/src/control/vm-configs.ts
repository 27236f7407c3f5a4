import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Cluster } from "../cluster/cluster.js";
import { parseConfig } from "../qemu/config/file.js";
import { maxCpusOf } from "../qemu/config/values.js";
import { createSeeding } from "./seed.js";

const numbered = /^([1-9]\d{2,8})\.conf$/;

/**
 * Seeds a stopped VM for each `.conf` file of a folder, and gives the nodes enough processors to start them all.
 * A file that is not named after an ID gets the first free one from the ID that its volumes bear, or from 100, on.
 */
export async function loadVmConfigs(cluster: Cluster, folder: string): Promise<void> {
  const entries = await readdir(folder).catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot read the folder of VM configurations, ${folder}: ${error.code}.`, { cause: error });
  });
  const names = entries.filter((name) => name.endsWith(".conf")).sort();
  const seed = createSeeding(cluster);
  for (const name of [
    ...names.filter((name) => numbered.test(name)),
    ...names.filter((name) => !numbered.test(name)),
  ]) {
    try {
      const text = await readFile(join(folder, name), "utf8");
      let vmid = Number((numbered.exec(name) ?? /[:/](?:vm|base)-([1-9]\d{2,8})-[^/\n]*$/m.exec(text))?.[1] ?? 100);
      while (cluster.guests.has(vmid)) vmid++;
      const cpus = maxCpusOf(parseConfig(text).values);
      for (const node of cluster.nodes.values()) node.cpus = Math.max(node.cpus, cpus);
      seed.vm(vmid, text);
    } catch (error) {
      throw new Error(`Cannot load ${join(folder, name)}: ${error instanceof Error ? error.message.trim() : ""}`, {
        cause: error,
      });
    }
  }
}
