export { ConfigBody } from "./body.js";
export { SLOT_FAMILIES } from "./families.js";
export { CONFIG_KEYS } from "./keys.js";
export { keySpec, parseSlot, propertySpec, type Slot } from "./lookup.js";
export { formatProperties, parseProperties } from "./properties.js";
export { isRootOnly } from "./root-only.js";
export { formatSize, parseBoolean, parseSize } from "./scalars.js";
export type { KeySpec, ValueSpec } from "./spec.js";
export type {
  ConfigKey,
  ConfigValue,
  DriveBus,
  PropertyStringKey,
  ScalarKey,
  ScalarKeyOf,
  SlotFamily,
  SlotName,
  SubKey,
  SubValue,
  VmConfig,
} from "./types.js";
export { parseVolumeId, type HostPath, type StorageVolume } from "./volume-id.js";
