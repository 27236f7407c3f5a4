import { Client, credentials, Server, ServerCredentials, type ServerWritableStream } from "@grpc/grpc-js";
import { installProgramIfPossible } from "@terramox/acctest";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFinished, test, type TestContext } from "vitest";
import { impliedType, launch } from "../src/index.js";
import { drainStdio } from "../src/launch/connect.js";
import { asBytes } from "../src/transport/options.js";
import { encodeValue } from "../src/values/index.js";
import { isRunning, patiently, program, signal, temporaryDirectory } from "./support.js";

async function oldRandom({ skip }: TestContext) {
  return (
    (await installProgramIfPossible("terraform-provider-random", { version: "3.5.1" })) ??
    skip("needs terraform-provider-random 3.5.1 from conda-forge")
  );
}

test("a Go provider is driven with its trace logs on, which would fill a pipe many times", async (context) => {
  const path = await oldRandom(context);
  let logged = 0;
  const provider = await launch(path, { onLog: (line) => (logged += line.length) });
  onTestFinished(() => provider.close());
  expect(provider.protocol).toBe(5);
  await expect(provider.getMetadata!({}, signal)).rejects.toMatchObject({ code: "unimplemented" });

  const { resourceSchemas } = await provider.getProviderSchema!({}, signal);
  const config = encodeValue(impliedType(resourceSchemas!.random_string!.block), { length: 0 });
  for (let round = 0; round < 50; round++) {
    const { diagnostics } = await provider.validateResourceConfig!({ typeName: "random_string", config }, signal);
    expect(diagnostics?.[0]).toMatchObject({ severity: "error", path: ["length"] });
  }
  await provider.close();
  expect(logged).toBeGreaterThan(500_000);
  expect(isRunning(provider.pid)).toBe(false);
});

test.for(["provider", "launcher"])(
  "an old Go provider leaves no socket in TMPDIR when the %s is killed",
  async (victim, context) => {
    const directory = temporaryDirectory();
    const launcher = spawn(await program("launcher"), [await oldRandom(context)], {
      env: { ...process.env, TMPDIR: directory },
    });
    onTestFinished(() => void launcher.kill());
    const pid = Number(String((await once(launcher.stdout, "data"))[0]));
    expect(readdirSync(directory, { withFileTypes: true }).some((entry) => entry.isSocket())).toBe(true);
    process.kill(victim === "provider" ? pid : launcher.pid!, "SIGKILL");
    await expect.poll(() => readdirSync(directory), patiently).toEqual([]);
  },
);

test("what a Go provider prints through StreamStdio is passed on by line, for each channel", async () => {
  const chunk = (channel: number, text: string) =>
    Buffer.concat([Buffer.of(0x08, channel, 0x12, text.length), Buffer.from(text)]);
  const print = (call: ServerWritableStream<Buffer, Buffer>) => {
    for (const bytes of [chunk(1, "one "), chunk(2, "warning\n"), chunk(1, "line\r\nunfinished")]) call.write(bytes);
    call.end();
  };
  const server = new Server();
  onTestFinished(() => server.forceShutdown());
  server.register("/plugin.GRPCStdio/StreamStdio", print, asBytes, asBytes, "serverStream");
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  const client = new Client(`127.0.0.1:${port}`, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  onTestFinished(() => client.close());

  const lines: string[] = [];
  drainStdio(client, (line) => lines.push(line));
  await expect.poll(() => lines, patiently).toEqual(["warning", "one line", "unfinished"]);
});
