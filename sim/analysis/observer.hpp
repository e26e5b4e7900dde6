// What a caller wants to hear while a result is made, and the optional parts that the result should hold.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"

namespace closim::inline analysis {

// With its job's name, and the ranks at its ends.
struct FlowRecord : EdgeRecord {
  std::string_view job_name;
  std::uint32_t source;
  std::uint32_t destination;
};

using OnProgress = std::function<void(std::string_view stage, double done)>;

// All are optional, and all are called on the caller's thread.
struct Observer {
  OnProgress on_progress = {};
  std::function<void(const FlowRecord&)> on_flow = {};
  std::function<void(const LinkLoad&)> on_link = {};
  std::function<void(const RunRecord&)> on_main_pass = {};
  // What the user should know before a run goes on. It is among the result's warnings too.
  std::function<void(const Warning&)> on_notice = {};
  // How many ranks of each job the result gives a timeline of.
  std::uint32_t timeline_ranks = 0;
  // Whether the result holds what a page draws.
  bool views = false;

  [[nodiscard]] std::function<void(double)> progress(std::string_view stage) const {
    return [this, stage](double done) {
      if (on_progress) on_progress(stage, done);
    };
  }
};

}  // namespace closim::inline analysis
