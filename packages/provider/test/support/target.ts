import { createClient, isPveError, type Client } from "@terramox/pve-client";
import type { VmConfig } from "@terramox/pve-client/config";
import type { Simulator } from "@terramox/pve-simulator";
import { connect } from "../../src/connection/index.js";
import { providerConfig, startCluster } from "./cluster.js";

/** With `TERRAMOX_ACC=real`, acceptance tests run on a real host, but for those with `@simulator` in their name. */
export const isReal = process.env.TERRAMOX_ACC === "real";

/** The Proxmox that an acceptance test runs on. */
export interface Target {
  readonly node: string;
  /** Holds disks and cloud-init drives. */
  readonly storage: string;
  readonly bridge: string;
  /** Undefined on a real host, where there is no request log. */
  readonly sim: Simulator | undefined;
  /** Whether `provider("root")` can be had. */
  readonly hasRoot: boolean;
  readonly client: Client;
  provider(login?: "token" | "root"): Record<string, unknown>;
  /** Free VM IDs. Whatever comes to have one is destroyed by `close`, and nothing else is. */
  ids(count: number): Promise<number[]>;
  /** With pending changes applied. */
  config(id: number): Promise<VmConfig>;
  close(): Promise<void>;
}

export async function openTarget(): Promise<Target> {
  const sim = isReal ? undefined : await startCluster();
  const settings = sim === undefined ? realSettings() : {};
  const provider = (login: "token" | "root" = "token") => {
    if (sim !== undefined) return providerConfig(sim, login);
    const { api_token, ...rest } = settings;
    return login === "root" || api_token === undefined ? rest : settings;
  };
  const hasRoot = sim !== undefined || (settings.username === "root@pam" && settings.password !== undefined);
  const client =
    sim === undefined ? connect(provider(hasRoot ? "root" : "token"), { env: {} }).client : rootClient(sim);
  const [node, storage, bridge] = sim ? ["pve", "local-lvm", "vmbr0"] : ["NODE", "STORAGE", "BRIDGE"].map(required);
  const handedOut: number[] = [];
  // Far from the IDs that Proxmox suggests to anyone else, and from those of a test in another process.
  let next = sim ? 100 : 900_000_000 + 1000 * Math.floor(Math.random() * 90_000);

  return {
    node,
    storage,
    bridge,
    sim,
    hasRoot,
    client,
    provider,
    config: async (id) => (await client.vm(node, id).config()).config,
    async ids(count) {
      const start = handedOut.length;
      for (; handedOut.length < start + count; next++) if (await client.cluster.isIdFree(next)) handedOut.push(next);
      return handedOut.slice(start);
    },
    async close() {
      // The newest first, so that linked clones go before their templates.
      if (sim === undefined) for (const id of handedOut.toReversed()) await remove(client, node, id);
      client.close();
      await sim?.close();
    },
  };
}

function rootClient({ endpoint, username, password, caCertificate: ca }: Simulator): Client {
  return createClient({ endpoint, credentials: { username, password }, tls: { ca }, env: {} });
}

function realSettings(): Record<string, string> {
  const names = ["endpoint", "api_token", "username", "password", "insecure", "ca_certificate", "tls_fingerprint"];
  const entries = names.map((name) => [name, process.env[`PROXMOX_VE_${name.toUpperCase()}`]]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

function required(name: string): string {
  const value = process.env[`TERRAMOX_ACC_${name}`];
  if (!value) throw new Error(`TERRAMOX_ACC=real needs TERRAMOX_ACC_${name}.`);
  return value;
}

async function remove(client: Client, node: string, id: number): Promise<void> {
  const vm = client.vm(node, id);
  try {
    const { config } = await vm.config();
    if ((await vm.status()).status === "running") await vm.stop();
    if (config.protection === "1") await vm.update({ protection: 0 });
    await vm.destroy({ purge: true });
  } catch (error) {
    if (!isPveError(error, "vm_not_found")) throw error;
  }
}
