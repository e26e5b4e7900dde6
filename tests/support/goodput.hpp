// Short ways to write and run months of operations.
#pragma once

#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 86'400;

inline Result operate(const std::string& yaml, const Settings& settings = {}) {
  return simulate_goodput(read(yaml, settings));
}
inline Goodput goodput(const std::string& yaml, const Settings& settings = {}) {
  return operate(yaml, settings).goodput.value();
}

// Ten days with only these rows of `at,kind,part,lasts,port`, free checkpoints every hour, restarts of 5
// minutes and no spares.
inline Result replay(const std::string& yaml, const std::string& rows, Settings settings = {}) {
  const ScratchFolder folder;
  settings.insert(settings.begin(),
                  "operations={duration: 10d, restart: 5min, spares: 0, checkpoint: {interval: 1h, stall: "
                  "0}, failures: " +
                      folder.write("failures.csv", "at,kind,part,lasts,port\n" + rows) + "}");
  return operate(yaml, settings);
}

}  // namespace closim::tests
