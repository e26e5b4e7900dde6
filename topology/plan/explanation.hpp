// Works a fabric's arithmetic step by step, for a reader who is learning it.
#pragma once

#include "base/fields.hpp"
#include "topology/bisection/bounds.hpp"

namespace closim::inline plan {

struct ExplainedStep {
  std::string title;
  std::string text;

  CLOSIM_FIELDS(title, text)
};

std::vector<ExplainedStep> explain_fabric(const Topology& topology, const FabricSpec& spec,
                                          const BisectionBounds& bounds);

}  // namespace closim::inline plan
