const words = (text: string): string[] => text.split(/\s+/).filter((word) => word !== "");

/** Privileges by area and by the least built-in role that has them. */
const areas = {
  VM: {
    root: "",
    admin: `VM.Config.Disk VM.Config.CPU VM.Config.Memory VM.Config.Network VM.Config.HWType VM.Config.Options
      VM.Allocate VM.Clone VM.GuestAgent.Unrestricted VM.Migrate VM.Replicate VM.Snapshot VM.Snapshot.Rollback`,
    user: `VM.Config.CDROM VM.Config.Cloudinit VM.Console VM.Backup VM.GuestAgent.FileRead VM.GuestAgent.FileSystemMgmt
      VM.GuestAgent.FileWrite VM.PowerMgmt`,
    audit: "VM.Audit VM.GuestAgent.Audit",
  },
  Sys: {
    root: "Sys.PowerMgmt Sys.Modify Sys.Incoming Sys.AccessNetwork Permissions.Modify",
    admin: "Sys.Console Sys.Syslog",
    user: "",
    audit: "Sys.Audit",
  },
  Datastore: {
    root: "",
    admin: "Datastore.Allocate Datastore.AllocateTemplate",
    user: "Datastore.AllocateSpace",
    audit: "Datastore.Audit",
  },
  SDN: { root: "", admin: "SDN.Allocate", user: "SDN.Use", audit: "SDN.Audit" },
  User: { root: "Realm.Allocate", admin: "User.Modify Group.Allocate Realm.AllocateUser", user: "", audit: "" },
  Pool: { root: "", admin: "Pool.Allocate", user: "Pool.Audit", audit: "Pool.Audit" },
  Mapping: { root: "Mapping.Modify", admin: "", user: "Mapping.Use", audit: "Mapping.Audit" },
};

/** The roles that every installation has. */
export function builtInRoles(): Map<string, ReadonlySet<string>> {
  const roles = new Map<string, Set<string>>([["NoAccess", new Set()]]);
  const grant = (role: string, privileges: string): void => {
    roles.set(role, new Set([...(roles.get(role) ?? []), ...words(privileges)]));
  };
  for (const [area, { root, admin, user, audit }] of Object.entries(areas)) {
    grant("Administrator", `${root} ${admin} ${user} ${audit}`);
    grant("PVEAdmin", `${admin} ${user} ${audit}`);
    grant("PVEAuditor", audit);
    grant(`PVE${area}Admin`, `${admin} ${user} ${audit}`);
    if (user !== "") grant(`PVE${area}User`, `${user} ${audit}`);
  }
  grant("PVEMappingAdmin", "Mapping.Modify");
  grant("PVETemplateUser", "VM.Clone VM.Audit");
  return roles;
}
