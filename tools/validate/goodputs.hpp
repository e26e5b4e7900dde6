// Published interruptions and goodput beside closim's, and the error of reusing step times.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/analysis/goodput.hpp"

namespace closim::validate {

struct PublishedGoodput {
  std::string source;
  std::string name;
  std::string published;  // as its source gives it, which may be a bound or a range
  double predicted = 0;
  std::string independent;  // whether it does more than return its own inputs
};

// All interruptions, those of the network, and the goodput.
std::vector<PublishedGoodput> llama3_goodputs();
std::string goodputs_table();

struct ReuseCase {
  std::string_view name;
  std::string_view operations;  // as --set takes it
  std::string_view yaml;
};
std::span<const ReuseCase> reuse_cases();

// Goodput with a step simulated in every state, in the default number of them, and in the fewest that the
// default gives.
struct ReuseTrial {
  Goodput full;
  Goodput usual;
  Goodput fewest;
};
ReuseTrial try_reuse(const ReuseCase& trial, const std::string& duration);
std::string reuse_table();

}  // namespace closim::validate
