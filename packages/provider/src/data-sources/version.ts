import { string } from "@terramox/attribute";
import { provider } from "../connection/index.js";

export const version = provider.dataSource({
  description: "The version of Proxmox VE on the node at the provider's endpoint.",
  schema: {
    version: string({ computed: true, description: "Such as `9.2.11`." }),
    release: string({ computed: true, description: "Such as `9.2`." }),
    repository_id: string({ computed: true, description: "The commit that this version was built from." }),
  },
  async read({ data, signal }) {
    const { version, release, repositoryId } = await data.client.cluster.version({ signal });
    return { version, release, repository_id: repositoryId };
  },
});
