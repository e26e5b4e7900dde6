#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.hpp"

namespace closim::inline base {

Log::Log(const char* component) {
  const char* const wanted = std::getenv("CLOSIM_LOG");
  if (wanted == nullptr || !find_name(component, split(wanted, ','))) return;
  logger_ = std::make_shared<spdlog::logger>(component, std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger_->set_pattern("%n: %v");
}

void Log::write(fmt::string_view format, fmt::format_args arguments) const {
  logger_->info(printable(fmt::vformat(format, arguments)));
}

}  // namespace closim::inline base
