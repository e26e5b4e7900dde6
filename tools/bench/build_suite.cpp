// The CPU time of a first build, beside that of the baseline's sources.
#include <fmt/core.h>
#include <sys/resource.h>

#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

double cold_build_seconds(const std::filesystem::path& sources) {
  const ScratchFolder build;
  const double before = cpu_seconds_of_children();
  run_checked({"cmake", "-S", sources.string(), "-B", build.path(), "-G", "Ninja"});
  run_checked({"cmake", "--build", build.path(), "--parallel", "2", "--target", "closim"});
  return cpu_seconds_of_children() - before;
}

}  // namespace

void build_suite(Bench& bench) {
  const double ours = cold_build_seconds(SOURCE_ROOT);
  fmt::print("  A cold build takes {:.0f} CPU seconds\n", ours);
  if (bench.baseline.empty()) return;
  const double theirs = cold_build_seconds(std::filesystem::canonical(bench.baseline).parent_path() / "..");
  bench.at_most(fmt::format("share of the baseline's {:.0f} s", theirs), ours / theirs, 0.6);
}

}  // namespace closim::bench
