// How reports name a link, and list the busiest.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"

namespace closim::inline report {

RowTarget link_target(LinkId link) { return {fmt::format("link:{}", link.value)}; }

std::string link_text(const NamedLink& link) {
  return fmt::format("{} port {} > {}", link.from, link.port, link.to);
}

Table hottest_links_table(const std::vector<HotLink>& links) {
  constexpr std::size_t most_links_shown = 5;
  Table table("rlrrl", {{"Link", "Hottest links", "Load", "Bytes", "Traffic"}});
  for (std::size_t i = 0; i < std::min(links.size(), most_links_shown); ++i) {
    const LinkLoad& load = links[i].load;
    std::vector<std::string> traffic;
    for (const HotLink::Traffic& part : links[i].traffic) {
      traffic.push_back(fmt::format("{} {} {:.0f}%", part.job, part.purpose, 100 * part.bytes / load.bytes));
      if (traffic.size() == 3) break;
    }
    table.add({std::to_string(load.link.value),
               fmt::format("{} > {}{}", load.from, load.to,
                           load.slowed ? ", slowed to " + format_rate(load.speed.real()) : ""),
               format_percent(load.utilization), format_bytes(load.bytes),
               fmt::format("{}", fmt::join(traffic, ", "))},
              link_target(load.link));
  }
  return table;
}

}  // namespace closim::inline report
