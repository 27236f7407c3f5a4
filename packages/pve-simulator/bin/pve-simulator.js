#!/usr/bin/env node
// Checked in, so that a package manager can link the command before the package is built.
import "../dist/pve-simulator.js";
