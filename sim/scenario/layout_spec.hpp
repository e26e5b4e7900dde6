// The `layout` part of a scenario: which of a training job's keys to search, and their values.
#pragma once

#include <set>

#include "workloads/training/layout.hpp"

namespace closim::inline scenario {

struct LayoutSpec {
  std::map<LayoutKey, std::vector<std::uint32_t>> values;  // in place of the usual ones
  std::set<LayoutKey> freed;  // searched even if the job states them; it holds the keys of `values`
  std::optional<std::uint32_t> simulations;
};

const Schema& layout_schema();
LayoutSpec read_layout_spec(Section layout);

}  // namespace closim::inline scenario
