import { loginRoutes } from "../access/login-routes.js";
import { taskRoutes } from "../tasks/routes.js";
import type { Route } from "./route.js";

/** Every call that the simulator answers. */
export const routes: readonly Route[] = [...loginRoutes, ...taskRoutes];
