import { createDispatcher } from "./api/dispatch.js";
import { createRouter } from "./api/router.js";
import { routes } from "./api/routes.js";
import { buildCluster, rootPassword } from "./cluster/build.js";
import { Cluster } from "./cluster/cluster.js";
import { Clock } from "./core/clock.js";
import { Random } from "./core/random.js";
import { createCredentials } from "./http/certificate.js";
import { listen } from "./http/server.js";

export interface SimulatorOptions {
  /** A free one unless given. */
  readonly port?: number;
  /** Decides the order in which keys are handled, and generated addresses. */
  readonly seed?: number;
  /** The clock's first `speed`. */
  readonly speed?: number;
  /** `false` leaves out the `Connection: close` that makes most clients reconnect after a write. */
  readonly doubleConnectionHeader?: boolean;
}

export interface Simulator {
  /** `https://127.0.0.1:PORT`, without `/api2/json`. */
  readonly endpoint: string;
  /** `root@pam!tf=SECRET`: every privilege, but not root. */
  readonly apiToken: string;
  readonly username: string;
  readonly password: string;
  /** In PEM. */
  readonly caCertificate: string;
  readonly clock: Clock;
  close(): Promise<void>;
}

/** Starts a simulated Proxmox VE on loopback. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const { port = 0, seed = 1, speed = 1, doubleConnectionHeader = true } = options;
  const clock = new Clock(speed);
  const cluster = new Cluster(clock, new Random(seed));
  buildCluster(cluster);
  const credentials = createCredentials();
  const handler = createDispatcher(cluster, createRouter(routes));
  const listener = await listen({ node: "pve", port, credentials, handler, doubleConnectionHeader });
  return {
    endpoint: listener.endpoint,
    apiToken: `root@pam!tf=${cluster.access.tokens.get("root@pam!tf")?.secret}`,
    username: "root@pam",
    password: rootPassword,
    caCertificate: credentials.ca,
    clock,
    async close() {
      clock.stop();
      await listener.close();
    },
  };
}
