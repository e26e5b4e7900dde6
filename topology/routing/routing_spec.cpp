#include "topology/routing/routing_spec.hpp"

namespace closim::inline routing {

const Schema& subnet_manager_schema() {
  static const Schema schema{
      .name = "subnet_manager",
      .keys = {
          {"enabled", &SubnetManagerSpec::enabled, "true",
           "Whether a subnet manager runs. Without one, InfiniBand ports never become active."},
          {"roots", Type::path, "",
           "A file of the top switches' GUIDs, as for OpenSM's -a option. In a generated fabric the default "
           "is the top tier."},
          {"compute_nodes", Type::path, "",
           "A file of the hosts' port GUIDs, as for OpenSM's -u option. The default is every adapter."},
          {"tables", Type::path, "",
           "For `routing: file`: the forwarding tables to load, as for OpenSM's -U option. Give an OpenSM "
           "dump, or the output of ibroute or dump_fts."},
          {"lmc", &SubnetManagerSpec::lmc, "0",
           "LID mask control: each port gets 2 to this power addresses (LIDs), so 2 gives four. The port's "
           "connections (queue pairs) take turns on them.",
           0, 7},
          {"virtual_lanes", &SubnetManagerSpec::virtual_lanes, "8",
           "The virtual lanes (separately buffered classes of traffic) that routing dfsssp may use for data.",
           1, 15},
      }};
  return schema;
}

SubnetManagerSpec read_subnet_manager(Section section) {
  SubnetManagerSpec spec;
  section.read(spec);
  spec.where = section.where("lmc");
  const auto read = [&](std::string_view key, const auto& parse) {
    const std::filesystem::path& path = spec.files.emplace_back(section.path(key));
    return parse(read_text_file(path, section.where(key)), path.string());
  };
  if (section.has("roots")) spec.roots = read("roots", read_guid_list);
  if (section.has("compute_nodes")) spec.compute_nodes = read("compute_nodes", read_guid_list);
  if (section.has("tables")) spec.tables = std::make_shared<const TableFile>(read("tables", read_lfts));
  return spec;
}

}  // namespace closim::inline routing
