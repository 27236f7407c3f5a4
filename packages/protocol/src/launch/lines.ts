/** Terraform reads no longer log lines either. */
const maxLineLength = 64 * 1024;

/** Splits output into lines. An endless line is passed on in pieces, so that it cannot fill the memory. */
export function splitLines(onLine: (line: string) => void): { write(chunk: Uint8Array): void; end(): void } {
  const decoder = new TextDecoder();
  let rest = "";
  return {
    write(chunk) {
      const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) onLine(line.endsWith("\r") ? line.slice(0, -1) : line);
      if (rest.length > maxLineLength) this.end();
    },
    end() {
      if (rest !== "") onLine(rest);
      rest = "";
    },
  };
}
