// Reads a log of nccl-tests or rccl-tests, chooses the test to compare with, and finds the job that it ran.
#pragma once

#include "sim/calibration/nccl_tests.hpp"
#include "workloads/collectives/collective_job.hpp"

namespace closim::inline calibration {

// The sizes of communicator that give a test's bus ratio.
struct RankRange {
  std::uint32_t least = 1;
  std::uint32_t most = 0;

  [[nodiscard]] bool empty() const { return least > most; }
  [[nodiscard]] bool holds(std::uint32_t ranks) const { return least <= ranks && ranks <= most; }
  [[nodiscard]] std::string text() const;  // "16 ranks", "980 to 1,070 ranks"
};

RankRange ranks_by_ratio(const NcclTest& test, CollectiveOp op);

struct LoggedJob {
  std::uint32_t ranks = 0;
  RankGroups groups;
  // Both are empty if the list of devices is too short to show them.
  std::optional<std::uint32_t> gpus_per_host = {};
  std::optional<std::uint32_t> members_per_host = {};  // of one communicator
  bool whole_list = false;                             // if not, the ranks are inferred
  bool strided = true;                                 // if not, `groups` has only the size of the first
  bool even = true;                                    // at most one host runs fewer ranks than the others

  [[nodiscard]] LoggedJob first_group_alone() const {
    return {groups.size, {groups.size}, members_per_host, members_per_host};
  }
};

// The job that the scenario would run.
struct ExpectedJob {
  std::uint32_t ranks = 1;
  std::uint32_t gpus_per_host = 1;
};

// Empty if the log leaves its ranks open. `expected` settles them where the ratio has too few digits.
std::optional<LoggedJob> logged_job(const NcclTest& test, CollectiveOp op,
                                    std::optional<ExpectedJob> expected = {});

// How the simulated job contradicts the log and what to change, as "problem; fix". Empty if it does not.
std::string contradiction(const NcclTest& test, const std::optional<LoggedJob>& logged,
                          const CollectiveSpec& simulated, std::uint32_t gpus_per_host);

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
