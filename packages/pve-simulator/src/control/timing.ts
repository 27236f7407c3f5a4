import type { ApiAnswer, ApiRequest, Handler } from "../api/exchange.js";
import type { Cluster } from "../cluster/cluster.js";
import { own } from "../schema/schema.js";

/** How long things take, in milliseconds on the simulator's clock. All of it can be changed at any time. */
export interface Timing {
  /** The round trip that is added to every request; 0 at first. */
  latency: number;
  /** By task type, such as `qmclone`; `*` stands for all others. A task that is not named takes no time. */
  tasks: Record<string, number>;
  /** Multiplies what calls and tasks were measured to cost on a real host: 0 at first, 1 for the real figures. */
  costs: number;
  /** Between the HA manager's rounds; 10,000 at first. Even a clock of infinite speed does not skip it. */
  haInterval: number;
}

/** Measured costs of calls: a fixed part, and a part for each item of the answer that `counts`. */
const callCosts: { call: RegExp; fixed: number; perItem?: number; counts?: string }[] = [
  { call: /^GET .*\/status\/current$/, fixed: 11.5 },
  { call: /^GET .*\/pending$/, fixed: 1.5 },
  { call: /^GET \/nodes\/[^/]+\/qemu$/, fixed: 10, perItem: 0.4, counts: "vmid" },
  { call: /^GET \/cluster\/resources$/, fixed: 2, perItem: 0.06, counts: "id" },
  { call: /^GET .*\/content$/, fixed: 38, perItem: 29, counts: "vmid" },
  { call: /^GET /, fixed: 2 },
  { call: /^PUT .*\/config$/, fixed: 23 },
  { call: /^/, fixed: 40 },
];

/** Measured costs of tasks, beyond the 40 ms of the call that starts them. */
const taskCosts: Record<string, number> = { qmconfig: 33, qmcreate: 254, qmclone: 233, qmdestroy: 79 };

function costOf({ method, path }: ApiRequest, { body }: ApiAnswer): number {
  const { fixed = 0, perItem = 0, counts = "" } = callCosts.find(({ call }) => call.test(`${method} ${path}`)) ?? {};
  const items: unknown[] = typeof body !== "string" && Array.isArray(body.data) ? body.data : [];
  return fixed + perItem * items.filter((item) => item instanceof Object && counts in item).length;
}

export class TimingControl implements Timing {
  latency = 0;
  tasks: Record<string, number> = {};
  costs = 0;

  constructor(private readonly cluster: Cluster) {
    cluster.tasks.duration = ({ type }) =>
      own(this.tasks, type) ?? this.tasks["*"] ?? this.costs * (own(taskCosts, type) ?? 0);
  }

  get haInterval(): number {
    return this.cluster.ha.interval;
  }

  set haInterval(interval: number) {
    if (!(interval > 0)) throw new RangeError(`The HA interval must be more than 0, not ${interval}.`);
    this.cluster.ha.interval = interval;
    this.cluster.ha.schedule({ anew: true });
  }

  /** Delays what passes through to `next`. */
  delaying(next: Handler): Handler {
    const { clock } = this.cluster;
    return async (request) => {
      // One timer for the whole round trip, because each real timer is up to a millisecond late.
      await clock.sleep(this.latency);
      const answer = await next(request);
      if (this.costs > 0) await clock.sleep(this.costs * costOf(request, answer));
      return answer;
    };
  }
}
