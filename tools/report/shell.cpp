#include "tools/report/shell.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <cctype>

namespace closim::inline report {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./=:,").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return '\'' + boost::replace_all_copy(std::string(word), "'", "'\\''") + '\'';
}

std::string set_flags(const std::vector<std::string>& settings) {
  std::string flags;
  for (const std::string& setting : settings)
    flags.append(flags.empty() ? "--set " : " --set ").append(shell_word(setting));
  return flags;
}

}  // namespace closim::inline report
