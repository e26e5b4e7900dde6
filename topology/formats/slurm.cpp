// Slurm's topology.conf, for its tree plugin or its block plugin.
#include "topology/formats/exports.hpp"

namespace closim::inline formats {
namespace {

// Commas, brackets, quotes and blanks would change what a hostlist means, and # starts a comment.
bool is_slurm_name(std::string_view name) {
  return has_only(name.substr(0, 1), "_") && has_only(name, "-_.:/+");
}

NodeId first_adapter(const Fabric& fabric, HostId host) {
  return fabric.adapter_of(fabric.hosts()[host].endpoints.first);
}

// Warns of the hosts that Slurm cannot know by the names in the file.
ExportNames slurm_names(const ExportInput& input) {
  const Fabric& fabric = input.topology.fabric;
  ExportNames name_of(fabric, is_slurm_name);
  std::vector<std::string> renamed;
  for (const HostId host : fabric.hosts().ids()) {
    const NodeId node = first_adapter(fabric, host);
    if (const std::string own = device_name(fabric, node); name_of(node) != own)
      renamed.push_back(fmt::format("{} is {}", quote(own), quote(name_of(node))));
  }
  if (!renamed.empty())
    input.warnings.add("export-renamed-hosts",
                       fmt::format("Slurm does not allow some hosts' names, so {}.", first_few(renamed)));
  return name_of;
}

bool has_rack_domains(const ExportInput& input) {
  return std::ranges::any_of(input.topology.models.sites,
                             [](const SiteHosts& site) { return site.host.per_domain > 1; });
}

// Generated names end in a number, and runs of them become ranges such as host[0-31].
std::string host_list(const Fabric& fabric, const ExportNames& name_of, const std::vector<NodeId>& nodes) {
  const auto number = [&](NodeId id) {
    return fabric.is_switch(id) ? fabric.nodes()[id].index : fabric.nodes()[id].host.value;
  };
  std::string list;
  // Imported names have no numbers to count through.
  const auto countable = [&](NodeId id) { return fabric.imported() ? 0 : number(id); };
  for_each_run(nodes, countable, [&](std::size_t first, std::size_t last) {
    std::string name = name_of(nodes[first]);
    if (last > first)
      name = fmt::format("{}[{}-{}]", name.substr(0, name.find_last_not_of("0123456789") + 1),
                         number(nodes[first]), number(nodes[last]));
    list += (first > 0 ? "," : "") + name;
  });
  return list;
}

}  // namespace

void write_slurm(const ExportInput& input, const TextSink& write) {
  if (has_rack_domains(input)) return write_slurm_blocks(input, write);
  write_slurm_tree(input, write);
}

void write_slurm_blocks(const ExportInput& input, const TextSink& write) {
  if (!has_rack_domains(input))
    throw InputError({"--format"}, "NVLink joins no hosts here, so there are no blocks; use slurm-tree");
  const Fabric& fabric = input.topology.fabric;
  const ExportNames name_of = slurm_names(input);
  IdVector<DomainId, std::vector<NodeId>> blocks(fabric.gpus().back().domain.value + 1);
  for (const HostId host : fabric.hosts().ids())
    blocks[fabric.gpus()[fabric.hosts()[host].gpus.first].domain].push_back(first_adapter(fabric, host));
  write(
      "# For TopologyPlugin=topology/block. A block is an NVLink domain. For topology/tree, export "
      "slurm-tree.\n");
  for (const DomainId id : blocks.ids())
    write(fmt::format("BlockName=rack{} Nodes={}\n", id.value, host_list(fabric, name_of, blocks[id])));
  const auto [smallest, largest] = std::ranges::minmax_element(blocks, {}, &std::vector<NodeId>::size);
  write(fmt::format("BlockSizes={}\n", largest->size()));
  if (smallest->size() < largest->size())
    input.warnings.add(
        "export-short-blocks",
        fmt::format("Some blocks have fewer than {} hosts. If your Slurm's manual asks for that "
                    "many in each, lower BlockSizes to {}.",
                    largest->size(), smallest->size()));
}

void write_slurm_tree(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  const ExportNames name_of = slurm_names(input);
  write("# For TopologyPlugin=topology/tree. A host is listed under each of its leaves.\n");
  std::set<NodeId> written;
  std::size_t left_out = 0;
  for (const NodeId id : fabric.switches()) {
    const bool leaf = fabric.nodes()[id].tier == 0;
    std::set<NodeId> below;
    for (const LinkId link : fabric.links_from(id)) {
      const Node& peer = fabric.nodes()[fabric.to(link)];
      if (leaf && peer.host.valid()) below.insert(first_adapter(fabric, peer.host));
      if (written.contains(fabric.to(link)) && peer.tier < fabric.nodes()[id].tier)
        below.insert(fabric.to(link));
    }
    if (below.empty()) {
      ++left_out;
      continue;
    }
    written.insert(id);
    write(fmt::format("SwitchName={} {}={}\n", name_of(id), leaf ? "Nodes" : "Switches",
                      host_list(fabric, name_of, {below.begin(), below.end()})));
  }
  if (left_out > 0)
    input.warnings.add(
        "export-switch-left-out",
        fmt::format("Slurm refuses a switch with no host below it, so the file leaves out {}.", left_out));
}

}  // namespace closim::inline formats
