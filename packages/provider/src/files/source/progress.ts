const INTERVAL_MS = 5000;

/** Gives a function to call with the bytes done so far. It logs at first, every few seconds, and on reaching `total`. */
export function createProgress(log: (line: string) => void, activity: string, total?: number): (done: number) => void {
  const mebibytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);
  let loggedAt = -Infinity;
  return (done) => {
    if (done !== total && performance.now() - loggedAt < INTERVAL_MS) return;
    loggedAt = performance.now();
    log(`${activity}: ${mebibytes(done)}${total === undefined ? "" : ` of ${mebibytes(total)}`} MiB`);
  };
}
