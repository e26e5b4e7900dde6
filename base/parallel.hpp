// Parallel loops, with TBB's headers kept out of ours.
#pragma once

#include <cstdint>
#include <functional>

namespace closim {

// Calls body(i) for each i below `count`, in any order and on any thread.
void parallel_for(std::uint32_t count, const std::function<void(std::uint32_t)>& body);

constexpr std::uint32_t most_threads = 4096;

// Runs `work` with this many threads for its parallel loops; 0 means one for each core.
void with_threads(std::uint32_t threads, const std::function<void()>& work);

std::uint32_t thread_count();

}  // namespace closim
