import { partsOf, single } from "../core.js";

const tdx = partsOf("intel-tdx");
const ivshmem = partsOf("ivshmem");
const spice = partsOf("spice_enhancements");

/** Rarely used property strings. */
export const devices = {
  intel_tdx: single({
    description: "Intel Trust Domain Extensions. Root only; changes need a restart.",
    fields: {
      type: tdx.string("type", "The kind of trust domain."),
      attestation: tdx.bool("attestation", "Connects the guest to the host's quote generation service."),
      vsock_cid: tdx.number("vsock-cid", "The vsock context ID of that service."),
      vsock_port: tdx.number("vsock-port", "The vsock port of that service."),
    },
  }),
  ivshmem: single({
    description: "Memory shared with the host or with other VMs. Root only; changes need a restart.",
    fields: {
      size: ivshmem.number("size", "The size in MiB."),
      name: ivshmem.string("name", "The name of its file on the host, if not the VM ID."),
    },
  }),
  spice_enhancements: single({
    description: "Extras of the SPICE console. Root only; changes need a restart.",
    fields: {
      foldersharing: spice.bool("foldersharing", "Lets the client share a folder with the guest."),
      videostreaming: spice.string("videostreaming", "Which areas of the screen are compressed as video."),
    },
  }),
};
