import { generateKeyPairSync, randomBytes, sign } from "node:crypto";

/** A throw-away identity for one side of one connection. */
export interface Certificate {
  readonly der: Buffer;
  readonly pem: Buffer;
  readonly privateKey: Buffer;
}

const ecdsaWithSha256 = sequence(oid("2a8648ce3d040302"));
const [commonName, subjectAltName] = [oid("550403"), oid("551d11")];
const [second, year] = [1000, 365 * 24 * 3600 * 1000];

/** Makes a self-signed P-256 certificate for `localhost`. An X.509 library would take longer to load than all of this. */
export function createCertificate(now = Date.now()): Certificate {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  const localhost = Buffer.from("localhost");
  const name = sequence(der(0x31, sequence(commonName, der(0x0c, localhost))));
  const body = sequence(
    der(0xa0, der(0x02, Buffer.of(2))),
    // The leading byte keeps the serial positive and its encoding minimal. Go refuses anything else.
    der(0x02, Buffer.of(1), randomBytes(15)),
    ecdsaWithSha256,
    name,
    sequence(time(now - 30 * second), time(now + 10 * year)),
    name,
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(sequence(subjectAltName, der(0x04, sequence(der(0x82, localhost)))))),
  );
  const certificate = sequence(body, ecdsaWithSha256, der(0x03, Buffer.of(0), sign("sha256", body, privateKey)));
  return {
    der: certificate,
    pem: toPem(certificate),
    privateKey: Buffer.from(privateKey.export({ type: "sec1", format: "pem" })),
  };
}

export function toPem(certificate: Buffer): Buffer {
  const lines = certificate.toString("base64").replace(/.{1,64}/g, "$&\n");
  return Buffer.from(`-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`);
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const size = content.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.of(tag, ...length), content]);
}

function sequence(...parts: Buffer[]): Buffer {
  return der(0x30, ...parts);
}

function oid(hex: string): Buffer {
  return der(0x06, Buffer.from(hex, "hex"));
}

/** X.509 wants two-digit years until 2049 and four-digit ones after. */
function time(milliseconds: number): Buffer {
  const text = new Date(milliseconds).toISOString().replace(/[-:T]|\.\d+/g, "");
  return text < "2050" ? der(0x17, Buffer.from(text.slice(2))) : der(0x18, Buffer.from(text));
}
