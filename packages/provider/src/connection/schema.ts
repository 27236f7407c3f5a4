import { bool, number, string, validators } from "@terramox/attribute";

const optional = true;
const sensitive = true;

/** The provider block. Each attribute can also come from the environment variable `PROXMOX_VE_<NAME>`. */
export const providerSchema = {
  endpoint: string({
    optional,
    description: "The URL of any node, such as `https://pve.example.com:8006`. Or `PROXMOX_VE_ENDPOINT`.",
  }),
  api_token: string({
    optional,
    sensitive,
    description:
      "An API token, as `USER@REALM!NAME=SECRET`. It beats a ticket and a password. Or `PROXMOX_VE_API_TOKEN`.",
  }),
  username: string({
    optional,
    description: "A user with its realm. Root-only options need `root@pam`. Or `PROXMOX_VE_USERNAME`.",
  }),
  password: string({ optional, sensitive, description: "The password of `username`. Or `PROXMOX_VE_PASSWORD`." }),
  auth_ticket: string({
    optional,
    sensitive,
    description:
      "A ticket from an earlier login, for accounts with a second factor. It beats a password. Or `PROXMOX_VE_AUTH_TICKET`.",
  }),
  csrf_prevention_token: string({
    optional,
    sensitive,
    description: "The token that came with `auth_ticket`. Or `PROXMOX_VE_CSRF_PREVENTION_TOKEN`.",
  }),
  ca_certificate: string({
    optional,
    description:
      "PEM certificates to trust instead of the public roots, such as the contents of `/etc/pve/pve-root-ca.pem`. Or `PROXMOX_VE_CA_CERTIFICATE`.",
  }),
  tls_fingerprint: string({
    optional,
    description:
      "The SHA-256 fingerprint that the node's certificate must have. Without `ca_certificate` it is the only check. Or `PROXMOX_VE_TLS_FINGERPRINT`.",
  }),
  insecure: bool({
    optional,
    description:
      "Accepts any certificate, unless `tls_fingerprint` is set. Defaults to `false`. Or `PROXMOX_VE_INSECURE`.",
  }),
  min_tls: string({
    optional,
    description: "The lowest TLS version: `1.0`, `1.1`, `1.2` (the default) or `1.3`. Or `PROXMOX_VE_MIN_TLS`.",
  }),
  max_concurrent_requests: number({
    optional,
    validators: [validators.integer(), validators.range({ min: 1 })],
    description: "How many API requests may run at once. Defaults to 10. Or `PROXMOX_VE_MAX_CONCURRENT_REQUESTS`.",
  }),
};
