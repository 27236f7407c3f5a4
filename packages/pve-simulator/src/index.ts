export type { Clock } from "./core/clock.js";
export { startSimulator, type Simulator, type SimulatorOptions } from "./simulator.js";
