export { createProvider } from "./provider.js";
