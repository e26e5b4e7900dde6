#include "sim/flow/max_min.hpp"

#include <cmath>
#include <list>

#include "base/hash.hpp"
#include "support/catch.hpp"
#include "support/property.hpp"
#include "support/reference_solver.hpp"

namespace closim::tests {
namespace {

using namespace flow;

// A solver under random changes. Capacities and weights come from a few values, so that links often tie.
class Trial {
 public:
  Trial(std::uint32_t seed, std::uint32_t links, bool weighted)
      : random_(seed), weighted_(weighted), capacities_(random_capacities(links)), solver_(capacities_) {}

  void change(std::uint32_t arrivals, std::uint32_t departures, std::uint32_t longest) {
    std::list<Variable> gone;
    for (; departures > 0 && !variables_.empty(); --departures) {
      gone.splice(gone.begin(), variables_, std::next(variables_.begin(), random_.below(size32(variables_))));
      solver_.remove(gone.front());
    }
    for (; arrivals > 0; --arrivals) {
      Variable& variable = variables_.emplace_back();
      std::vector<std::uint32_t> links = random_.permutation(size32(capacities_));
      links.resize(1 + random_.below(std::min(longest, size32(links))));
      for (const std::uint32_t link : links) {
        variable.uses.emplace_back(LinkId{link}, weighted_ ? (1 + random_.below(8)) / 4.0 : 1);
      }
      if (random_.below(5) == 0) variable.cap = (1 + random_.below(4)) / 4.0;
      solver_.add(variable);
    }
    solver_.solve();
    solver_.changes().drain([](Variable&) {});
  }

  [[nodiscard]] bool matches_reference() const {
    std::vector<WeightedPath> paths;
    std::vector<double> capacities = capacities_;
    for (const Variable& variable : variables_) {
      paths.emplace_back();
      for (const Use& use : variable.uses) {
        if (use.link.value < capacities_.size()) paths.back().emplace_back(use.link.value, use.weight);
      }
      if (variable.cap == unlimited) continue;
      paths.back().emplace_back(capacities.size(), 1);
      capacities.push_back(variable.cap);
    }
    return std::ranges::equal(
        variables_, reference_rates(capacities, paths),
        [](const Variable& variable, double rate) { return std::abs(variable.rate / rate - 1) < 1e-8; });
  }

 private:
  IdVector<LinkId, double> random_capacities(std::uint32_t links) {
    IdVector<LinkId, double> capacities(links);
    for (double& capacity : capacities) capacity = 1 + random_.below(3);
    return capacities;
  }

  Random random_;
  bool weighted_;
  IdVector<LinkId, double> capacities_;
  MaxMin solver_;
  std::list<Variable> variables_;
};

TEST_CASE("a weight is a variable's load on a link for each unit of its rate") {
  // Link 0 holds 2a + b <= 9, so a = b = 3. Link 1 holds b + c/2 <= 8, so c = 10.
  MaxMin solver(IdVector<LinkId, double>{9, 8});
  std::array<Variable, 3> variables;
  variables[0].uses = {{LinkId{0}, 2}};
  variables[1].uses = {{LinkId{0}, 1}, {LinkId{1}, 1}};
  variables[2].uses = {{LinkId{1}, 0.5}};
  for (Variable& variable : variables) solver.add(variable);
  solver.solve();
  CHECK_THAT(variables[0].rate, near(3));
  CHECK_THAT(variables[1].rate, near(3));
  CHECK_THAT(variables[2].rate, near(10));
}

TEST_CASE("after any changes the rates are those of progressive filling") {
  check_property(1500, [] {
    const std::uint32_t seed = draw(0, 1U << 30U);
    const std::uint32_t links = draw(1, 40);
    const std::uint32_t longest = draw(1, 40);
    Trial trial(seed, links, draw(0, 1) == 1);
    trial.change(draw(0, 40), 0, longest);
    Random random(seed);
    for (std::uint32_t steps = draw(1, 60); steps > 0; --steps) {
      const std::uint32_t arrivals = random.below(4);
      trial.change(arrivals, random.below(4), longest);
      EXPECT(trial.matches_reference());
    }
  });
}

}  // namespace
}  // namespace closim::tests
