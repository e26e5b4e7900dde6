// Published figures for planes, parts and power, beside closim's.
#pragma once

#include <string>
#include <vector>

namespace closim::validate {

struct PublishedFigure {
  std::string source;
  std::string name;
  double published = 0;
  double predicted = 0;

  [[nodiscard]] double error() const { return predicted / published - 1; }
};

// The rate that is left when one plane of four is lost, on each engine.
std::vector<PublishedFigure> plane_loss_figures();
// Two tiers of eight planes against three tiers, in switches and optics.
std::vector<PublishedFigure> tier_figures();
std::vector<PublishedFigure> power_figures();

std::string designs_table();

}  // namespace closim::validate
