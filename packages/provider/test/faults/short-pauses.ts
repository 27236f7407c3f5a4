/** Stands in for `node:timers/promises`, so that thousands of back-offs and polls take a fiftieth of their time. */
export function setTimeout(ms: number, _value?: undefined, options: { signal?: AbortSignal } = {}): Promise<void> {
  const { signal } = options;
  return new Promise((resolve, reject) => {
    if (signal?.aborted) return reject(signal.reason);
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason);
    };
    const timer = globalThis.setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve();
    }, ms / 50);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

export function setImmediate(): Promise<void> {
  return new Promise((resolve) => globalThis.setImmediate(resolve));
}
