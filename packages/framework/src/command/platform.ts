const GO_NAMES: Partial<Record<string, string>> = { win32: "windows", x64: "amd64", ia32: "386" };

/** This machine as Terraform names it, such as `linux_amd64`. */
export function hostPlatform(): string {
  return [process.platform, process.arch].map((name) => GO_NAMES[name] ?? name).join("_");
}

/** The file that Terraform looks for in a provider's package. */
export function executableName(type: string, version: string, platform: string): string {
  return `terraform-provider-${type}_v${version}${platform.startsWith("windows") ? ".exe" : ""}`;
}
