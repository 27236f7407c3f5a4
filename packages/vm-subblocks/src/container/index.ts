import { containerConsole } from "./blocks/console/index.js";
import { cpu } from "./blocks/cpu/index.js";
import { device } from "./blocks/device/index.js";
import { dns } from "./blocks/dns/index.js";
import { features } from "./blocks/features/index.js";
import { memory } from "./blocks/memory/index.js";
import { mountPoint } from "./blocks/mount-point/index.js";
import { networkDevice } from "./blocks/network-device/index.js";
import { operatingSystem } from "./blocks/operating-system/index.js";
import { rootfs } from "./blocks/rootfs/index.js";
import { startup } from "./blocks/startup/index.js";

export { parseMount } from "./mounts.js";
export { creation } from "./settings/creation.js";
export { splitMark, withMark } from "../guest/mark.js";
export { settings } from "./settings/general.js";

/** Every block of a container, by its attribute name. */
export const blocks = {
  console: containerConsole,
  cpu,
  device,
  dns,
  features,
  memory,
  mount_point: mountPoint,
  network_device: networkDevice,
  operating_system: operatingSystem,
  rootfs,
  startup,
};
