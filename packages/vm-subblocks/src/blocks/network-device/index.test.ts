import { checkBlock } from "../../../test/check-block.js";
import { networkDevice } from "./index.js";

const MAC = "BC:24:11:AB:CD:EF";
const LINE = `virtio=${MAC},bridge=vmbr0`;

checkBlock(networkDevice, {
  reads: [
    [
      { net0: { model: "virtio", mac_address: MAC, bridge: "vmbr0" } },
      { net0: LINE },
      { net0: `bridge=vmbr0,macaddr=${MAC},model=virtio` },
    ],
    [
      { net31: { model: "e1000", mac_address: MAC, disconnected: true, rate_limit: 0.5, trunks: "1;5-9" } },
      { net31: `e1000=${MAC},link_down=1,rate=0.50,trunks=1;5-9` },
    ],
  ],
  keeps: [
    [{ net0: { mac_address: MAC.toLowerCase(), bridge: "vmbr0" } }, { net0: LINE }],
    [{ net0: { mac_address: `${MAC}\n`, bridge: "vmbr0", trunks: "" } }, { net0: LINE }],
  ],
  writes: [
    [{}, { net0: {}, net1: { mac_address: MAC, queues: 0 } }, { net0: "virtio", net1: `virtio=${MAC},queues=0` }],
    [{ net0: LINE }, { net0: { model: "e1000", bridge: "vmbr0" } }, { net0: `e1000=${MAC},bridge=vmbr0` }],
    [{ net0: `${LINE},tag=5` }, { net0: { bridge: "vmbr0" } }, { net0: LINE }],
  ],
  refuses: [
    [{ net32: {} }, /^net32: Invalid slot/],
    [{ net0: { vlan_id: 0 } }, /^net0.vlan_id: /],
    [{ net0: { mtu: 0 } }, /^net0.mtu: /],
    [{ net0: { mac_address: "01:00:5E:00:00:01" } }, /unicast MAC address/],
    [{ net0: { mac_address: "" } }, /cannot be empty/],
    [{ net0: { trunks: "1,2" } }, /joined by `;`/],
  ],
});
