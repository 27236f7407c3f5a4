import { request } from "node:http";
import { expect, test, vi } from "vitest";
import { fetchUrl } from "../../src/files/source/web.js";
import { startWeb } from "./cluster.js";

// No test server has a certificate that the machine trusts, so a plain one stands in for it.
vi.mock("node:https", async (original) => ({
  ...(await original()),
  request: (url: URL, options) => request(url.href.replace("https:", "http:"), options),
}));

test("a redirect from https to http is followed only with a checksum, or where nothing is verified", async () => {
  const web = await startWeb({
    "/a.raw": (_, response) => void response.writeHead(302, { Location: `${web.origin}/plain` }).end(),
    "/plain": "image",
  });
  const { signal } = new AbortController();
  const get = (options) => fetchUrl("GET", `${web.origin.replace("http:", "https:")}/a.raw`, { signal, ...options });

  await expect(get({ verify: true })).rejects.toThrow(/from https to plain http .* Set checksum/);
  expect(web.requests).toEqual(["GET /a.raw"]);
  expect((await get({ verify: true, checksum: { algorithm: "sha256", value: "0" } })).statusCode).toBe(200);
  expect((await get({ verify: false })).statusCode).toBe(200);
});
