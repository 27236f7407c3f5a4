import { isDefined, validators } from "@terramox/attribute";
import { field, group, key, type Scope } from "../../core.js";
import { checkKeys, sshKeys, warnOfEmptyFiles } from "./ssh-keys.js";

/** How Proxmox shows any password. Sent back, it would become the password. */
const MASK = "**********";

const validPassword = validators.rule(
  "must be one line, and not the mask that Proxmox shows for a password",
  (password: string) => password !== MASK && !/[\r\n\0]/.test(password.replace(/\r?\n$/, "")),
);

/** Proxmox tells only whether there is a password, so the state keeps what it has while there is one. */
function whileSet<T>({ draft }: Scope, prior: T | null): T | null {
  return draft.get("cipassword") === undefined && prior !== "" ? null : prior;
}

function setPassword(password: string | null, { draft, path }: Scope): void {
  draft.set("cipassword", undefined, password?.replace(/\r?\n$/, "") || undefined, path);
}

const secret = { kind: "string", sensitive: true, validators: [validPassword] } as const;

export const userAccount = group({
  description: "The user that cloud-init sets up.",
  fields: {
    username: key.string("ciuser", "The user's name, if not the image's default."),
    keys: key.list("sshkeys", "Public SSH keys. An element may be a whole key file, with several keys and comments.", {
      codec: sshKeys,
    }),
    password: field<string>({
      ...secret,
      description: "The password or its hash. It is stored in the state; `password_wo` is not.",
      read: whileSet,
      write: setPassword,
    }),
    password_wo: field<string>({
      ...secret,
      description:
        "The password or its hash, kept out of the state and of plan files. Needs Terraform or OpenTofu 1.11.",
      writeOnly: true,
      read: () => null,
    }),
    password_wo_version: field<number>({
      kind: "number",
      description: "Change this number to send `password_wo` again.",
      read: whileSet,
    }),
  },
  validators: [
    validators.atMostOneOf("password", "password_wo"),
    validators.requires("password_wo_version", "password_wo"),
  ],
  after(plan, state, scope) {
    checkKeys(plan.keys, scope);
    warnOfEmptyFiles(plan.keys, state?.keys, scope);
    const isFull = scope.context.ownership === "full";
    if (isDefined(plan.password_wo)) {
      const isDue = state === null || state.password !== null || plan.password_wo_version !== state.password_wo_version;
      if (isDue || scope.draft.get("cipassword") === undefined) setPassword(plan.password_wo, scope);
    } else if (
      isFull &&
      plan.password === null &&
      plan.password_wo_version === null &&
      isDefined(state?.password_wo_version)
    ) {
      setPassword(null, scope);
    }
  },
  remove: (_, scope) => setPassword(null, scope),
});
