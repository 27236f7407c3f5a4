import { generateKeyPairSync, randomBytes, sign, type KeyObject } from "node:crypto";

/** PEM texts: a fresh authority, and a certificate for the loopback addresses that it signed. */
export interface Credentials {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

const hex = (digits: string): Buffer => Buffer.from(digits, "hex");
const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (digits: string): Buffer => der(0x06, hex(digits));
const commonName = (name: string): Buffer => sequence(der(0x31, sequence(oid("550403"), der(0x0c, Buffer.from(name)))));
const extension = (id: string, value: Buffer): Buffer => sequence(oid(id), der(0x04, value));

function daysFromNow(days: number): Buffer {
  const digits = new Date(Date.now() + days * 86_400_000).toISOString().replace(/\D/g, "").slice(2, 14);
  return der(0x17, Buffer.from(`${digits}Z`));
}

interface Party {
  readonly name: string;
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject;
}

function issue(subject: Party, issuer: Party, extensions: Buffer): string {
  const ecdsaWithSha256 = sequence(oid("2a8648ce3d040302"));
  const body = sequence(
    der(0xa0, der(0x02, hex("02"))),
    der(0x02, hex("01"), randomBytes(8)),
    ecdsaWithSha256,
    commonName(issuer.name),
    sequence(daysFromNow(-1), daysFromNow(365)),
    commonName(subject.name),
    subject.publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(extensions)),
  );
  const signed = sequence(body, ecdsaWithSha256, der(0x03, hex("00"), sign("sha256", body, issuer.privateKey)));
  const lines = signed.toString("base64").replace(/.{1,64}/g, "$&\n");
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

/** Elliptic-curve keys, because they take no time to make. */
export function createCredentials({ loopback: forLoopback = true } = {}): Credentials {
  const party = (name: string): Party => ({ name, ...generateKeyPairSync("ec", { namedCurve: "P-256" }) });
  const authority = party(`Simulated cluster CA ${randomBytes(4).toString("hex")}`);
  const server = party("localhost");
  const isAuthority = extension("551d13", sequence(der(0x01, hex("ff"))));
  const loopback = [
    der(0x82, Buffer.from("localhost")),
    der(0x87, hex("7f000001")),
    der(0x87, hex("1".padStart(32, "0"))),
  ];
  const elsewhere = [der(0x82, Buffer.from("elsewhere.test"))];
  return {
    ca: issue(authority, authority, isAuthority),
    cert: issue(server, authority, extension("551d11", sequence(...(forLoopback ? loopback : elsewhere)))),
    key: server.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
