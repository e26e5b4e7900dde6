// Reads a log of nccl-tests or rccl-tests, and chooses the test to compare with.
#pragma once

#include <filesystem>
#include <optional>

#include "sim/calibration/nccl_job.hpp"

namespace closim::inline calibration {

// Tells apart the tests that run one operation.
struct TestChoice {
  std::optional<std::uint32_t> number = {};  // among all of the log's tests, from 1
  std::optional<std::uint32_t> ranks = {};
};

struct NcclLog : NcclTest {
  std::optional<LoggedJob> job = {};  // if the log alone settles it
};

// Throws an InputError that lists the tests unless exactly one fits.
NcclLog read_nccl_log(const std::filesystem::path& path, const Location& named_at, CollectiveOp op,
                      const TestChoice& choice = {});

}  // namespace closim::inline calibration
