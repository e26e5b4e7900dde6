#include "sim/network/node_finder.hpp"

#include "base/line_scanner.hpp"

namespace closim::inline network {

NodeId NodeFinder::find(const FaultSpec::Name& wanted, bool switch_only) {
  if (by_name_.empty()) {
    for (const NodeId id : fabric_.nodes().ids()) {
      by_name_.try_emplace(fabric_.name(id), id);
      if (fabric_.is_switch(id) || fabric_.nodes()[id].kind == NodeKind::adapter)
        by_guid_.try_emplace(fabric_.guid(id), id);
    }
  }
  LineScanner scanner(wanted.text, {});
  scanner.next_line();
  const std::optional<Guid> guid = wanted.text.starts_with("0x") ? scanner.take_number(16) : std::nullopt;
  const NodeId id = by_name_.contains(wanted.text)     ? by_name_[wanted.text]
                    : guid && by_guid_.contains(*guid) ? by_guid_[*guid]
                                                       : NodeId{};
  if (id.valid() && (!switch_only || fabric_.is_switch(id))) return id;
  std::vector<std::string> names;
  for (const NodeId other : fabric_.nodes().ids()) {
    if (!switch_only || fabric_.is_switch(other)) names.push_back(fabric_.name(other));
  }
  const auto nearest = nearest_name(wanted.text, {names.begin(), names.end()});
  throw InputError(wanted.where,
                   fmt::format("the fabric has no {} named {}; names are as in --links, such as '{}'",
                               switch_only ? "switch" : "switch, NIC or GPU", quote(wanted.text),
                               names[nearest.value_or(0)]));
}

}  // namespace closim::inline network
