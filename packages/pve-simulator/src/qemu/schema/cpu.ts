import { fail } from "../../core/errors.js";
import { flag, text, type Schema } from "../../schema/schema.js";

const qemuModels = `
486 a64fx athlon Broadwell Broadwell-IBRS Broadwell-noTSX Broadwell-noTSX-IBRS Cascadelake-Server
Cascadelake-Server-noTSX Cascadelake-Server-v2 Cascadelake-Server-v4 Cascadelake-Server-v5 ClearwaterForest
Conroe Cooperlake Cooperlake-v2 core2duo coreduo cortex-a35 cortex-a53 cortex-a55 cortex-a57 cortex-a710
cortex-a72 cortex-a76 EPYC EPYC-Genoa EPYC-Genoa-v2 EPYC-IBPB EPYC-Milan EPYC-Milan-v2 EPYC-Milan-v3 EPYC-Rome
EPYC-Rome-v2 EPYC-Rome-v3 EPYC-Rome-v4 EPYC-Rome-v5 EPYC-Turin EPYC-v3 EPYC-v4 EPYC-v5 GraniteRapids
GraniteRapids-v2 GraniteRapids-v3 Haswell Haswell-IBRS Haswell-noTSX Haswell-noTSX-IBRS host Icelake-Client
Icelake-Client-noTSX Icelake-Server Icelake-Server-noTSX Icelake-Server-v3 Icelake-Server-v4 Icelake-Server-v5
Icelake-Server-v6 Icelake-Server-v7 IvyBridge IvyBridge-IBRS KnightsMill kvm32 kvm64 max Nehalem Nehalem-IBRS
neoverse-n1 neoverse-n2 neoverse-v1 Opteron_G1 Opteron_G2 Opteron_G3 Opteron_G4 Opteron_G5 Penryn pentium
pentium2 pentium3 phenom qemu32 qemu64 SandyBridge SandyBridge-IBRS SapphireRapids SapphireRapids-v2
SapphireRapids-v3 SapphireRapids-v4 SierraForest SierraForest-v2 SierraForest-v3 Skylake-Client
Skylake-Client-IBRS Skylake-Client-noTSX-IBRS Skylake-Client-v4 Skylake-Server Skylake-Server-IBRS
Skylake-Server-noTSX-IBRS Skylake-Server-v4 Skylake-Server-v5 Westmere Westmere-IBRS`
  .trim()
  .split(/\s+/);

const models = new Set([...qemuModels, "x86-64-v2", "x86-64-v2-AES", "x86-64-v3", "x86-64-v4"]);

const vmFlags =
  "aes amd-no-ssb amd-ssbd hv-evmcs hv-tlbflush ibpb md-clear nested-virt pcid pdpe1gb spec-ctrl ssbd virt-ssbd".split(
    " ",
  );

function physicalBits(bits: string): void {
  if (bits === "host" || (/^\d{1,2}$/.test(bits) && Number(bits) >= 8 && Number(bits) <= 64)) return;
  fail("value must be an integer between 8 and 64 or 'host'");
}

export const cpu = {
  properties: {
    cputype: { ...text, defaultKey: true },
    flags: { pattern: /^[+-][\w.-]+(;[+-][\w.-]+)*$/ },
    "guest-phys-bits": { type: "integer", minimum: 32, maximum: 64 },
    hidden: flag,
    "hv-vendor-id": { pattern: /^[a-zA-Z0-9]{1,12}$/ },
    level: { type: "integer", minimum: 0, maximum: 4294967295 },
    "phys-bits": { format: physicalBits },
    "reported-model": { enum: qemuModels },
  },
  checkProperties({ cputype, flags, "reported-model": reportedModel }) {
    if (!cputype) fail("CPU is missing cputype");
    if (cputype.startsWith("custom-")) fail(`Custom cputype '${cputype.slice("custom-".length)}' not found`);
    if (!models.has(cputype)) fail(`Built-in cputype '${cputype}' is not defined (missing 'custom-' prefix?)`);
    if (flags?.split(";").some((entry) => !vmFlags.includes(entry.slice(1)))) {
      fail(`VM-specific CPU flags must be a subset of: ${vmFlags.join(", ")}`);
    }
    if (reportedModel !== undefined) fail("Property 'reported-model' not allowed in VM-specific CPU config.");
  },
} as const satisfies Schema;
