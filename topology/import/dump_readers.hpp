// Reads a real InfiniBand fabric from what a discovery tool wrote. Lines that do not belong to the listing,
// such as banners and prompts, are skipped.
#pragma once

#include <string>
#include <string_view>

#include "topology/import/dump.hpp"

namespace closim::inline imports {

// Tells the tool from the text. Throws an InputError that names the tool if closim does not read its files.
Dump read_dump(std::string_view text, const std::string& source);

Dump read_ibnetdiscover(std::string_view text, const std::string& source);  // with or without -p
Dump read_iblinkinfo(std::string_view text, const std::string& source);     // with or without -l
Dump read_subnet_list(std::string_view text, const std::string& source);  // ibdiagnet2.lst, opensm-subnet.lst
Dump read_net_dump(std::string_view text, const std::string& source);     // ibdiagnet2.net_dump
Dump read_db_csv(std::string_view text, const std::string& source);       // ibdiagnet2.db_csv

}  // namespace closim::inline imports
