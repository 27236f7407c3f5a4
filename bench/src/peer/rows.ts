import { statSync } from "node:fs";
import { createIdentity, firstAnswer } from "../measure/first-answer.js";
import { interleave, median, medianRatio, timed } from "../measure/rounds.js";
import { cpuOfChildren } from "../measure/usage.js";
import type { Bench, Figure, Row } from "../row.js";
import { planNothing } from "../setting/cluster.js";
import { clones, containers, rules, template, vms, type Pair } from "./configurations.js";
import { isReal, openHost, type Host } from "./host.js";

const BOTH = ["ours", "peer"] as const;
const CLONES = 20;
const WARM_UP_ROUNDS = 1;
/** Now and then, a real host fails to start a task while others run: "got no worker upid". */
const SET_UP = ["apply", "-auto-approve", `-parallelism=${isReal ? 1 : 50}`];

/** What one command has cost. The CPU time is that of the CLI and the provider together. */
type Cost = Readonly<Record<"milliseconds" | "cpu" | "requests", number>>;

async function costOf(host: Host, command: () => Promise<unknown>): Promise<Cost> {
  const [cpu, requests] = [cpuOfChildren(), host.requests()];
  const milliseconds = await timed(command);
  return { milliseconds, cpu: cpuOfChildren() - cpu, requests: host.requests() - requests };
}

const column = (costs: readonly Cost[], key: keyof Cost): number[] => costs.map((cost) => cost[key]);

function compare(prefix: string, ours: readonly Cost[], peer: readonly Cost[], atMost?: number): Figure[] {
  const own = (name: string, costs: readonly Cost[]): Figure[] => [
    { label: prefix + name, value: median(column(costs, "milliseconds")), unit: "ms" },
    ...(isReal ? [] : [{ label: "  requests", value: median(column(costs, "requests")), unit: "" } as const]),
  ];
  const ratio = (key: keyof Cost) => medianRatio(column(ours, key), column(peer, key));
  return [
    ...own("ours", ours),
    ...own("peer", peer),
    { label: `${prefix}our time over the peer's`, value: ratio("milliseconds"), unit: "x", atMost },
    { label: "  CPU, with the CLI's", value: ratio("cpu"), unit: "x" },
  ];
}

/** The rows that compare the executable with bpg/proxmox's at the path `peer`. The large plans have `size` objects. */
export function peerRows(peer: string, size: number): Record<string, Row> {
  const programs = (bench: Bench) => ({ ours: bench.programs.binary, peer });

  function plan(what: string, configure: (host: Host) => Pair, rounds: number, atMost?: number): Row {
    return {
      title: `no-change plan of ${what}`,
      rounds,
      async measure(bench) {
        const host = await openHost(bench);
        const pair = configure(host);
        const open = (name: keyof Pair) => host.open(programs(bench)[name], pair[name]);
        const workspaces = { ours: await open("ours"), peer: await open("peer") };
        for (const name of BOTH) await workspaces[name].run(SET_UP);
        host.goLive();
        const run = (name: keyof Pair) => costOf(host, () => planNothing(workspaces[name]));
        await interleave(WARM_UP_ROUNDS, BOTH, run);
        const costs = await interleave(bench.rounds, BOTH, run);
        return compare("", costs.ours, costs.peer, atMost);
      },
    };
  }

  const launch: Row = {
    title: "the executable's size, and from the launch to the whole schema",
    rounds: 41,
    async measure(bench) {
      const identity = createIdentity();
      const run = async (name: keyof Pair) =>
        (await firstAnswer(programs(bench)[name], identity, bench.scratch)).milliseconds;
      await interleave(WARM_UP_ROUNDS, BOTH, run);
      const times = await interleave(bench.rounds, BOTH, run);
      return [
        { label: "ours", value: statSync(bench.programs.binary).size / 1e6, unit: "MB", atMost: 100 },
        { label: "peer", value: statSync(peer).size / 1e6, unit: "MB" },
        ...BOTH.map((name): Figure => ({ label: name, value: median(times[name]), unit: "ms" })),
        { label: "our time over the peer's", value: medianRatio(times.ours, times.peer), unit: "x", atMost: 0.8 },
      ];
    },
  };

  const cloning: Row = {
    title: `apply and destroy of ${CLONES} linked clones, against the faster of the peer's two resources`,
    rounds: 3,
    async measure(bench) {
      const host = await openHost(bench);
      const source = host.nextIds();
      await (await host.open(bench.programs.binary, template(host, source))).run(SET_UP);
      const resources = clones(host, CLONES, source);
      const workspaces = {
        ours: await host.open(bench.programs.binary, resources.ours),
        vm: await host.open(peer, resources.vm),
        cloned_vm: await host.open(peer, resources.cloned_vm),
      };
      host.goLive();
      const costs = await interleave(bench.rounds, ["ours", "vm", "cloned_vm"], async (name) => ({
        apply: await costOf(host, () => workspaces[name].run(["apply", "-auto-approve"])),
        destroy: await costOf(host, () => workspaces[name].run(["destroy", "-auto-approve"])),
      }));
      return (["apply", "destroy"] as const).flatMap((command) => {
        const of = (name: keyof typeof costs) => costs[name].map((round) => round[command]);
        const time = (name: keyof typeof costs) => median(column(of(name), "milliseconds"));
        const faster = time("vm") < time("cloned_vm") ? "vm" : "cloned_vm";
        return compare(`${command}: `, of("ours"), of(faster), command === "apply" ? 0.65 : 0.75);
      });
    },
  };

  return {
    "peer-launch": launch,
    "peer-one-vm": plan("one VM", (host) => vms(host, 1), 21, 0.9),
    "peer-vms": plan(`${size} VMs`, (host) => vms(host, size), 3, 0.33),
    "peer-clones": cloning,
    "peer-containers": plan(`${size} containers`, (host) => containers(host, size), 3),
    "peer-rules": plan(`${size} firewall rules`, (host) => rules(host, size), 5),
  };
}
