// Where a writer sends a file, piece by piece, so that a large one is never held whole.
#pragma once

#include <functional>
#include <string_view>

namespace closim::inline base {

using TextSink = std::function<void(std::string_view)>;

}  // namespace closim::inline base
