import { spawn } from "node:child_process";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

export interface Simulator {
  readonly endpoint: string;
  /** The variables that point the provider at it. */
  readonly env: Readonly<Record<string, string>>;
  get<T>(path: string): Promise<T>;
  stop(): Promise<void>;
}

/** Starts the `pve-simulator` command, given its script, on a free port. */
export async function startSimulator(script: string): Promise<Simulator> {
  const child = spawn(process.execPath, [script, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(child, "close");
  const ended = closed.then(() => Promise.reject(new Error("The simulator did not start.")));
  const [line] = (await Promise.race([once(createInterface(child.stdout), "line"), ended])) as [string];
  const { endpoint, api_token, ca_certificate } = JSON.parse(line) as Record<
    "endpoint" | "api_token" | "ca_certificate",
    string
  >;

  return {
    endpoint,
    env: { PROXMOX_VE_ENDPOINT: endpoint, PROXMOX_VE_API_TOKEN: api_token, PROXMOX_VE_CA_CERTIFICATE: ca_certificate },
    async get<T>(path: string) {
      const options = { ca: ca_certificate, agent: false, headers: { authorization: `PVEAPIToken=${api_token}` } };
      const [response] = (await once(get(new URL(`/api2/json${path}`, endpoint), options), "response")) as [
        IncomingMessage,
      ];
      if (response.statusCode !== 200) throw new Error(`GET ${path}: ${response.statusCode} ${response.statusMessage}`);
      return ((await json(response)) as { data: T }).data;
    },
    async stop() {
      child.kill();
      await closed;
    },
  };
}

/** Each VM's configuration by `node/vmid`, in the form of Proxmox's own files. */
export async function storedVms(simulator: Simulator): Promise<Map<string, string>> {
  const vms = new Map<string, string>();
  for (const { node } of await simulator.get<{ node: string }[]>("/nodes")) {
    for (const { vmid } of await simulator.get<{ vmid: number }[]>(`/nodes/${node}/qemu`)) {
      const config = await simulator.get<Record<string, string | number>>(`/nodes/${node}/qemu/${vmid}/config`);
      const lines = Object.entries(config).map(([key, value]) => `${key}: ${String(value).trimEnd()}`);
      vms.set(
        `${node}/${vmid}`,
        lines
          .filter((line) => !line.startsWith("digest:"))
          .sort()
          .join("\n"),
      );
    }
  }
  return vms;
}
