import { isIPv4, isIPv6 } from "node:net";
import { fail } from "../../core/errors.js";
import { dnsName, listOf, matching, splitList, volumeId } from "../../schema/formats.js";
import type { Format } from "../../schema/schema.js";
import { busKeys, isDriveKey, netKeys, pciKeys, usbKeys } from "./slots.js";

const isIp6 = (address: string): boolean => isIPv6(address) && !address.includes("%");

function isCidr(value: string, isAddress: (address: string) => boolean, bits: number): boolean {
  const [, address = "", prefix] = /^(.*)\/(\d+)$/.exec(value) ?? [];
  return isAddress(address) && Number(prefix) > 7 && Number(prefix) <= bits;
}

const unlike = (what: string): never => fail(`value does not look like a valid ${what}`);

export const ipv4: Format = (value) => isIPv4(value) || unlike("IPv4 address");
export const ipv6: Format = (value) => isIp6(value) || unlike("IPv6 address");
export const ipv4Config: Format = (value) =>
  /^(dhcp|manual)$/.test(value) || isCidr(value, isIPv4, 32) || unlike("ipv4 network configuration");
export const ipv6Config: Format = (value) =>
  /^(auto|dhcp|manual)$/.test(value) || isCidr(value, isIp6, 128) || unlike("ipv6 network configuration");

export const cidr: Format = (value) => isCidr(value, isIPv4, 32) || isCidr(value, isIp6, 128) || unlike("CIDR network");

export const addressList = listOf((address) => {
  try {
    return isIp6(address) || dnsName(address);
  } catch {
    return unlike(`address: ${address}`);
  }
});

export const macAddress = matching(
  /^[a-f0-9][02468ace](:[a-f0-9]{2}){5}$/i,
  () => "value does not look like a valid unicast MAC address",
);
export const bridgeId = matching(/^[-_.\w]+$/, (id) => `invalid bridge ID '${id}'`);
export const urlEncoded = matching(/^[-%\w.!~*'()]*$/, (value) => `invalid urlencoded string: ${value}`);
export const tagList = listOf(matching(/^\w[\w+.-]*$/, () => "invalid characters in tag"));

export const diskSize: Format = (size) => parseSize(size) ?? unlike(`disk size: ${size}`);
export const volumeOrPath: Format = (value) => value.startsWith("/") || volumeId(value);
export const driveFile: Format = (value) => value === "none" || value === "cdrom" || volumeOrPath(value);
export const bootDisk: Format = (key) => isDriveKey(key) || fail(`invalid boot disk '${key}'`);

const bootable = new Set([...busKeys, ...netKeys, ...usbKeys, ...pciKeys]);
export const bootDevices = listOf((key) => bootable.has(key) || fail(`invalid boot device '${key}'`));

export const cpuSet: Format = (value) => {
  for (const part of value.replace(/,+$/, "") === "" ? [] : value.replace(/,+$/, "").split(",")) {
    const [, from, to = from] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (!(Number(to) >= Number(from))) fail("unable to parse cpuset option");
  }
};

export const startupOrder: Format = (value) => {
  const understood = value.split(",").every((part) => /^(\s*|(order=|up=|down=)?\d+)$/.test(part));
  if (!understood || value === "" || value === "0") fail("unable to parse startup options");
};

/** What may be plugged into a running VM. */
export function parseHotplug(value = "1"): Set<string> {
  const features = value === "0" ? [] : splitList(value === "1" ? "network,disk,usb" : value);
  const unknown = features.find((feature) => !/^(network|disk|cpu|memory|usb|cloudinit)$/.test(feature));
  return unknown === undefined ? new Set(features) : fail(`invalid hotplug feature '${unknown}'`);
}

const units = ["", "K", "M", "G", "T"];

/** Bytes in `8G`, `1.5TiB` or a bare number. */
export function parseSize(size: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)(?:([KMGT])(?:iB)?)?$/.exec(size) ?? [];
  return amount === undefined ? undefined : Math.floor(Number(amount) * 1024 ** units.indexOf(unit));
}

/** In the largest unit that divides it, which for zero is `T`. */
export function formatSize(bytes: number): string {
  const power = units.findLastIndex((_, index) => bytes % 1024 ** index === 0);
  return `${bytes / 1024 ** power}${units[power]}`;
}
