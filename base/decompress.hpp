// Unpacks gzip and xz.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace closim {

bool is_compressed(std::string_view bytes);
// Stops once it has more than `limit` bytes. Returns nothing if the data is damaged or cut short.
std::optional<std::string> decompress(std::string_view bytes, std::size_t limit);

}  // namespace closim
