// Traces what one component does, on standard error, if CLOSIM_LOG names it: CLOSIM_LOG=executor,session.
#pragma once

#include "base/standard.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace closim::inline base {

class Log {
 public:
  explicit Log(const char* component);

  // The arguments are evaluated even when it is off, so give it only what is at hand.
  template <class... Arguments>
  void operator()(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) const {
    if (logger_) [[unlikely]]
      write(format, fmt::make_format_args(arguments...));
  }

 private:
  void write(fmt::string_view format, fmt::format_args arguments) const;

  std::shared_ptr<spdlog::logger> logger_;  // null if it is off
};

}  // namespace closim::inline base
