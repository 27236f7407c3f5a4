import { knownAfterApply } from "@terramox/framework/testing";
import type { Edit } from "./history.js";
import { ALL_OPTIONS, type Value } from "./options.js";
import type { ServerView } from "./server-view.js";

/** A resource's configuration, by dotted path. */
export class Configuration extends Map<string, Value> {
  /** The paths at or below `prefix`. */
  under(prefix: string): string[] {
    return [...this.keys()].filter((path) => `${path}.`.startsWith(`${prefix}.`));
  }

  holds(prefix: string): boolean {
    return this.under(prefix).length > 0;
  }

  drop(prefix: string): void {
    for (const path of this.under(prefix)) this.delete(path);
  }

  default(path: string, value: Value): void {
    if (!this.has(path)) this.set(path, value);
  }

  /** The keys that `delete` names. */
  get deletions(): readonly string[] {
    return (this.get("delete") as string[] | undefined) ?? [];
  }

  /** Whether any attribute is about this Proxmox key. */
  names(key: string): boolean {
    return (
      this.holds(`disk.${key}`) || ALL_OPTIONS.some(({ path, leaf }) => leaf.split(".")[0] === key && this.has(path))
    );
  }

  /** Once applied, `existing_volume` says nothing more of a slot whose volume has another name by now. */
  forgetRenamed(vm: ServerView | undefined): void {
    for (const [slot, { volid }] of vm?.owned ?? []) {
      const path = `disk.${slot}.existing_volume`;
      if (this.has(path) && this.get(path) !== volid && this.delete(path)) this.default(`disk.${slot}.backup`, true);
    }
  }

  edit(edit: Edit, vm: ServerView | undefined, isClone: boolean): void {
    if ("set" in edit) this.set(edit.set, edit.to);
    else if ("unset" in edit) {
      const path = [...this.keys()][edit.unset % this.size] ?? "";
      if (path !== "node_name") this.drop(path.split(".").slice(0, edit.depth).join("."));
    } else if ("delete" in edit) {
      if (isClone) this.set("delete", [...new Set([...this.deletions, edit.delete])]);
    } else {
      const volume = "attach" in edit ? vm?.unused[edit.attach % vm.unused.length] : vm?.owned.get(edit.reslot)?.volid;
      if (volume === undefined || [...this.values()].includes(volume) || /base-/.test(volume)) return;
      if ("reslot" in edit) {
        this.drop(`disk.${edit.reslot}`);
        if (isClone) this.edit({ delete: edit.reslot }, vm, isClone);
      }
      this.drop(`disk.${edit.at}`);
      this.set(`disk.${edit.at}.existing_volume`, volume);
    }
  }

  /** As Terraform takes it. `unknown` picks a value that the first plan does not know. */
  toObject(unknown: number | null = null): Record<string, unknown> {
    const root = {};
    for (const [index, [path, value]] of [...this].entries()) {
      const names = path.split(".");
      const parent = names.slice(0, -1).reduce((object, name) => (object[name] ??= {}), root);
      const typed = /^disk\.\w+\.size$/.test(path) ? String(value) : value;
      parent[names.at(-1)] = unknown !== null && index === unknown % this.size ? knownAfterApply(typed) : typed;
    }
    return root;
  }
}
