// How reports name a link, and list the busiest.
#pragma once

#include "sim/analysis/result.hpp"
#include "tools/report/table.hpp"

namespace closim::inline report {

RowTarget link_target(LinkId link);
// "leaf0 port 9 > spine0"
std::string link_text(const NamedLink& link);
Table hottest_links_table(const std::vector<HotLink>& links);

}  // namespace closim::inline report
