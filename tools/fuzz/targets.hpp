// The fuzzer's targets: each kind of input that closim parses, with a sample and a way to run it.
#pragma once

#include "base/standard.hpp"

namespace closim::fuzz {

struct FuzzTarget {
  std::string_view sample;                         // a file in samples/
  std::string_view scenario;                       // that reads the input as the file `input`
  void (*use)(const std::string& path) = nullptr;  // in place of a scenario
};

std::span<const FuzzTarget> fuzz_targets();

// Returns whether the input was accepted. Any exception but InputError and StuckError is a bug.
bool feed(const FuzzTarget& target, std::string_view input);

}  // namespace closim::fuzz
