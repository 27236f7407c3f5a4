import { cloudInitRoutes } from "./cloudinit/routes.js";
import { configRoutes } from "./config/routes.js";
import { moveRoute } from "./drives/move.js";
import { resizeRoute } from "./drives/resize.js";
import { cloneRoute } from "./lifecycle/clone.js";
import { createRoute } from "./lifecycle/create.js";
import { destroyRoute } from "./lifecycle/destroy.js";
import { templateRoute } from "./lifecycle/template.js";
import { powerRoutes } from "./power/routes.js";
import { snapshotRoutes } from "./snapshots/routes.js";
import { statusRoutes } from "./status.js";
import { updateRoutes } from "./update/routes.js";

/** The calls under `/nodes/{node}/qemu`, apart from migration and the guest agent. */
export const qemuRoutes = [
  createRoute,
  cloneRoute,
  templateRoute,
  destroyRoute,
  resizeRoute,
  moveRoute,
  ...configRoutes,
  ...updateRoutes,
  ...cloudInitRoutes,
  ...powerRoutes,
  ...snapshotRoutes,
  ...statusRoutes,
];
