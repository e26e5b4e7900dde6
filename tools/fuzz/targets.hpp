// Each kind of input that closim parses, with a sample of it and the way that it reaches a result.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace closim {

struct FuzzTarget {
  std::string_view sample;                         // a file in samples/
  std::string_view scenario;                       // that reads the input as the file `input`
  void (*use)(const std::string& path) = nullptr;  // in place of a scenario
};

std::span<const FuzzTarget> fuzz_targets();
std::string sample_of(const FuzzTarget& target);

// Returns whether the input was taken. Anything thrown, other than the errors that users see, is a fault.
bool feed(const FuzzTarget& target, std::string_view input);

}  // namespace closim
