import { PveError } from "../errors/error.js";

/** The URL of the API's root, ending in `/api2/json`. Errors never quote the text, which may hold a password. */
export function parseEndpoint(text: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url?.protocol !== "https:") {
    throw new PveError("invalid_argument", "The endpoint must be an https URL, such as https://pve.example.com:8006.");
  }
  if (url.username !== "" || url.password !== "") {
    throw new PveError("invalid_argument", "The endpoint must not hold a user name or a password.");
  }
  const prefix = url.pathname.split("/").filter((segment) => segment !== "");
  if (prefix.at(-2) === "api2" && prefix.at(-1) === "json") prefix.length -= 2;
  return new URL(`${url.origin}/${[...prefix, "api2", "json"].join("/")}`);
}

/** Where to connect for a URL. An IPv6 address loses its brackets. */
export function addressOf(url: URL): { host: string; port: number } {
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  return { host: url.hostname.replace(/^\[|\]$/g, ""), port };
}
