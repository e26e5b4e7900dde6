// A *segment* is a run of consecutive ranks that is placed in one NVLink domain, as with Slurm's --segment.
// An NVL72 rack holds two segments of 32, so expert groups of 32 leave 8 of its GPUs to other jobs.
#pragma once

#include "base/standard.hpp"

namespace closim::inline program {

// What one NVLink domain gives a job.
struct NvlinkDomain {
  std::uint32_t gpus = 1;
  bool is_rack = false;

  // The segment that puts groups of `span` consecutive ranks on as few domains as can hold them. A group that
  // is larger than a rack is cut into equal parts.
  [[nodiscard]] std::uint32_t segment_for(std::uint32_t span) const {
    if (span <= gpus) return span;
    for (std::uint32_t part = gpus; is_rack && part > gpus / 2; --part) {
      if (span % part == 0) return part;
    }
    return 1;
  }
  // Of `offered` GPUs that start at a domain's first, those that whole segments can take.
  [[nodiscard]] std::uint32_t usable(std::uint32_t offered, std::uint32_t segment) const {
    return (offered / gpus * (gpus / segment) + offered % gpus / segment) * segment;
  }
};

}  // namespace closim::inline program
