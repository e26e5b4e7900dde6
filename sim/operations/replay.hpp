// Finds the fabric's parts that a file of failures names.
#pragma once

#include "sim/operations/parts.hpp"

namespace closim::inline operations {

struct Failure {
  Duration at;
  Duration lasts;
  Part part;
  bool recorded = false;  // it comes from a file, and not from a rate
};

struct Replay {
  std::vector<Failure> failures;  // in the order of time
  // The file names its hosts in its own way, as by UUIDs. They are then numbered as they first appear, and
  // each seed draws their places in the fabric.
  bool foreign_hosts = false;
};

// Empty if the spec has no file. Throws an InputError for parts that the fabric lacks.
Replay find_replayed_parts(const Fabric& fabric, const Parts& parts, const FailureSpec& spec,
                           Warnings& warnings);

}  // namespace closim::inline operations
