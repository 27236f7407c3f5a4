import { onTestFinished } from "vitest";
import { startSimulator, type Simulator, type SimulatorOptions } from "../src/index.js";
import type { Json, Step } from "./replay/recording.js";
import { Wire, type Answer } from "./replay/wire.js";

type Send = (signature: string, params?: Step["params"], headers?: Record<string, string>) => Promise<Answer>;

/** A simulator that skips all waits and closes with the test, and a way to call it over HTTPS with its token. */
export async function simulate(options: SimulatorOptions = {}): Promise<{ sim: Simulator; send: Send; wire: Wire }> {
  const sim = await startSimulator({ speed: Infinity, ...options });
  const wire = new Wire(sim.caCertificate);
  onTestFinished(async () => {
    wire.close();
    await sim.close();
  });
  const send: Send = (signature, params = {}, headers = withToken(sim.apiToken)) => {
    const [method = "", path = ""] = signature.split(" ");
    return wire.send(sim.endpoint, { method, path, params }, headers);
  };
  return { sim, send, wire };
}

export const withToken = (token: string) => ({ Authorization: `PVEAPIToken=${token}` });

export const dataOf = ({ body }: Answer) => (body as { data: Json }).data;
