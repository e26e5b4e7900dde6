// Weighted max-min fair rates for flows that may want less than their share. All are found afresh each time,
// because nearly every demand changes at every step of a skip, which suits none of the flow engine's ways to
// update.
#pragma once

#include "base/standard.hpp"

namespace closim::packet {

// A flow at rate x puts the load `weight` times x on the link.
struct LinkUse {
  std::uint32_t link;
  double weight;
};

class FairRates {
 public:
  struct Claim {
    std::span<const LinkUse> uses;
    double share;  // its rate is in proportion to this where flows share a bottleneck
    double demand;
    double rate = 0;  // the answer
  };

  void solve(std::span<Claim> claims, std::span<const double> capacities);

 private:
  struct Link {
    double spare;
    double shares = 0;  // of its flows that have no rate yet
    double level = 0;   // the rate for each share at which they would fill it
    double lowest = 0;  // the lowest that any of them can reach, here or elsewhere
  };
  struct Open {
    Claim* claim;
    double level = 0;
  };

  std::vector<Link> links_;
  std::vector<Open> open_;
};

}  // namespace closim::packet
