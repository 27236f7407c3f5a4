import type { AttributePath_Step, InvokeAction_Event } from "../generated/tfplugin6.js";
import type { RpcResponse } from "../server/provider-server.js";
import type { Diagnostic, PathStep } from "../values/index.js";
import { convert, enumeration, list, message, renamed, wrapped } from "./mapping.js";

const step = convert<PathStep, AttributePath_Step>(
  (plain) => {
    if (typeof plain === "string") return { attributeName: plain };
    return typeof plain === "number" ? { elementKeyInt: plain } : { elementKeyString: plain.key };
  },
  (wire) => wire.attributeName ?? wire.elementKeyInt ?? { key: wire.elementKeyString ?? "" },
);

export const path = wrapped("steps", list(step));

// In either direction, a diagnostic without a severity must not pass for harmless.
const diagnostic = message<Diagnostic>({
  severity: enumeration("severity", { error: 1, warning: 2 }, "error"),
  path: renamed("attribute", path),
});

export const diagnostics = list(
  convert<Partial<Diagnostic>, unknown>(
    (plain) => diagnostic.toWire({ ...plain, severity: plain.severity ?? "error" }),
    (wire) => diagnostic.fromWire(wire) as Diagnostic,
  ),
);

export const identity = wrapped("identityData");

export const deferred = message({
  reason: enumeration(
    "reason to defer",
    { unknown: 0, resourceConfigUnknown: 1, providerConfigUnknown: 2, absentPrereq: 3 },
    "unknown",
  ),
});

const completed = message({ diagnostics });

export const actionEvent = convert<RpcResponse<"invokeAction">, InvokeAction_Event>(
  (plain) => (plain.type === "progress" ? { progress: plain } : { completed: completed.toWire(plain) as object }),
  (wire) =>
    wire.completed === undefined
      ? { type: "progress", message: wire.progress?.message ?? "" }
      : { type: "completed", ...(completed.fromWire(wire.completed) as object) },
);
