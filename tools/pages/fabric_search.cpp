// Finds the parts of a fabric by name.
#include <charconv>

#include "tools/pages/fabric_map.hpp"
#include "tools/report/result_report.hpp"
#include "topology/formats/export_input.hpp"

namespace closim::inline pages {

Json FabricMap::search(std::string_view text) const {
  constexpr std::size_t most_found = 10;
  const auto plain = [](std::string_view name) {
    std::string kept = lowercase(name);
    std::erase(kept, ' ');
    return kept;
  };
  const std::string wanted = plain(text);
  const std::string before_arrow = wanted.substr(0, wanted.find('>'));
  std::vector<std::pair<std::string, std::string>> found;
  const auto holds = [&](const std::string& name) { return plain(name).find(wanted) != std::string::npos; };
  for (const Scope& scope : scopes_.all()) {
    if (const std::string name = scopes_.name(scope); holds(name))
      found.emplace_back(name, "view:" + scope.id());
  }
  for (const NodeId id : fabric_.nodes().ids()) {
    if (!fabric_.is_switch(id) && fabric_.nodes()[id].kind != NodeKind::adapter) continue;
    const std::string name = fabric_.name(id);
    if (holds(name)) found.emplace_back(name, fmt::format("node:{}", id.value));
    if (before_arrow == wanted || !before_arrow.starts_with(plain(name))) continue;
    for (const LinkId link : fabric_.links_from(id)) {
      const NamedLink named = name_link(fabric_, link);
      if (holds(link_text(named)) || holds(named.from + '>' + named.to))
        found.emplace_back(link_text(named), link_target(link).part);
    }
  }
  if (wanted.find("gpu") != std::string::npos) {
    for (const GpuId id : fabric_.gpus().ids()) {
      const NodeId nic = fabric_.adapter_of(fabric_.gpus()[id].endpoints.first);
      if (const std::string name = gpu_name(fabric_, id); holds(name))
        found.emplace_back(name, fmt::format("node:{}", nic.value));
    }
  }
  std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first.size(); });
  // A bare number is more likely a part of a name.
  const bool says_link = wanted.starts_with("link");
  const char* const end = wanted.data() + wanted.size();
  if (LinkId link; std::from_chars(wanted.data() + (says_link ? 4 : 0), end, link.value).ptr == end &&
                   link.value < fabric_.links().size())
    found.emplace(says_link ? found.begin() : found.end(), link_text(name_link(fabric_, link)),
                  link_target(link).part);
  Json json = Json::array();
  for (const auto& [name, part] : std::span(found).first(std::min(found.size(), most_found)))
    json.push_back({{"name", name}, {"part", part}});
  return json;
}

}  // namespace closim::inline pages
