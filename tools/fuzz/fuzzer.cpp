// The entry for libFuzzer. CLOSIM_FUZZ_SAMPLE names the target by its sample.
#include <cstdlib>

#include "base/parallel.hpp"
#include "tools/fuzz/targets.hpp"

namespace closim::fuzz {

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const char* const sample = std::getenv("CLOSIM_FUZZ_SAMPLE");
  for (const FuzzTarget& target : fuzz_targets()) {
    if (sample == nullptr || target.sample != sample) continue;
    with_threads(1, [&] { feed(target, {reinterpret_cast<const char*>(data), size}); });
    return 0;
  }
  std::abort();
}

}  // namespace closim::fuzz
