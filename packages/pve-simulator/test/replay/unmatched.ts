/** The recorded steps that the simulator answers differently, as `RECORDING#INDEX`, and why. */
export const unmatched: Readonly<Record<string, string>> = {
  "pool-token-workflow#26":
    "A ten-second statistics cycle happened to fall just before this list. The recording notes no wait, so the " +
    "replay's clock has not moved and the new VMs are still `unknown`.",
};
