import { read } from "./api.js";
import { h } from "./dom.js";
import { none, plural } from "./format.js";
import { badge, card, clip, empty, heading, notice, table, tally } from "./parts.js";

const address = (text) => clip(text || none, "mono");

const nodeColumns = [
  { name: "Node", cell: (node) => clip(node.name, "name") },
  { name: "State", cell: (node) => badge(node.state) },
  { name: "Roles", cell: (node) => ["coordinator", "worker"].filter((role) => node[role]).join(", ") },
  { name: "Instances", number: true, cell: (node) => tally(node.instances) },
  { name: "Gossip address", cell: (node) => address(node.gossip_address) },
  { name: "Data address", cell: (node) => address(node.data_address) },
  { name: "Process", number: true, cell: (node) => node.pid },
  { name: "Version", cell: (node) => clip(node.version) },
  { name: "Extensions", cell: (node) => clip(node.extensions.join(", ") || none) },
];

const coordinatorColumns = [
  { name: "Coordinator", cell: (c) => clip(c.name || none, "name") },
  { name: "State", cell: (c) => badge(c.state) },
  { name: "Votes", cell: (c) => (c.voter ? "yes" : "no") },
  { name: "API address", cell: (c) => address(c.address) },
  { name: "Id", cell: (c) => clip(c.id, "mono muted") },
];

export class ClusterPage {
  section = "cluster";

  title() {
    return "Cluster";
  }

  // Without a leader only the coordinators can be listed, and that is when they matter most.
  async load() {
    const [nodes, group] = await Promise.allSettled([read("ListNodes"), read("ListCoordinators")]);
    if (nodes.reason && group.reason) throw nodes.reason;
    Object.assign(this, { nodes, group });
  }

  view() {
    const nodes = this.nodes.value?.nodes, { coordinators, message } = this.group.value ?? {};
    return [
      heading(h("h1", "Cluster")),
      message && notice({ tone: "bad", title: "There is no leader", kind: "leaderless" }, h("p.prose", message)),
      card({ title: "Nodes", note: nodes && plural(nodes.length, "node") },
        nodes ? table("Nodes", nodeColumns, nodes) : empty("The nodes are not known", this.nodes.reason.message)),
      // That of tidemark run belongs to no group.
      coordinators?.length !== 0 && card({ title: "Coordinators", note: coordinators && plural(coordinators.length, "coordinator") },
        coordinators ? table("Coordinators", coordinatorColumns, coordinators) : empty(null, this.group.reason.message)),
    ];
  }
}
