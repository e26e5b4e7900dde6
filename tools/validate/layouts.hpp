// Where the layouts that Meta and DeepSeek published rank among closim's.
#pragma once

#include <string>

namespace closim::validate {

std::string layouts_table();

}  // namespace closim::validate
