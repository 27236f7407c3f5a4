import type { Server, Socket } from "node:net";
import { createServer } from "node:tls";
import type { Certificate } from "../transport/certificate.js";

/** Terraform's key is P-521, which Bun 1.4 does not ask for by itself. */
const SIGNATURES = "ecdsa_secp256r1_sha256:ecdsa_secp384r1_sha384:ecdsa_secp521r1_sha512:ed25519:rsa_pss_rsae_sha256";

/**
 * A TLS server that passes on only the connections of whoever holds the key of the client's certificate (PEM).
 *
 * TLS proves that the peer holds the key of the certificate that it shows, and we compare that certificate byte for
 * byte. Naming it as a trusted root would do too, but makes Node 20 parse all its public roots first, at every launch.
 * Bun is the other way round: it reads the system's roots unless it is given one.
 */
export function createMutualTlsServer(
  own: Certificate,
  client: string,
  onConnection: (socket: Socket) => void,
): Server {
  const expected = Buffer.from(/-----BEGIN CERTIFICATE-----([^-]*)/.exec(client)?.[1] ?? "", "base64");
  if (expected.length === 0) throw new Error("PLUGIN_CLIENT_CERT does not hold a certificate in PEM format.");
  return createServer(
    {
      key: own.privateKey,
      cert: own.pem,
      minVersion: "TLSv1.2",
      ALPNProtocols: ["h2"],
      sigalgs: SIGNATURES,
      requestCert: true,
      ca: process.versions.bun ? client : [],
      rejectUnauthorized: false,
    },
    (socket) => {
      if (socket.getPeerX509Certificate()?.raw.equals(expected)) onConnection(socket);
      else socket.destroy();
    },
  );
}
