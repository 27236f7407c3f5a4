/** Environment variables. `undefined` removes one. */
export type Env = Readonly<Record<string, string | undefined>>;

const INHERITED = ["PATH", "TMPDIR", "TEMP", "TMP", "LANG", "SystemRoot"];

/** An environment with nothing of the caller's credentials, proxies or CLI settings in it. */
export function isolatedEnv(home: string, extra: Env): NodeJS.ProcessEnv {
  const inherited = Object.fromEntries(INHERITED.map((name) => [name, process.env[name]]));
  return { ...inherited, HOME: home, CHECKPOINT_DISABLE: "1", TF_IN_AUTOMATION: "1", TF_INPUT: "0", ...extra };
}
