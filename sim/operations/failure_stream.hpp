// One seed's failures in the order of time: those of a file, and a Poisson process for each kind of part.
#pragma once

#include "base/hash.hpp"
#include "sim/operations/parts.hpp"

namespace closim::inline operations {

struct Failure {
  Duration at = {};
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

class FailureStream {
 public:
  // Each kind has draws of its own, so changing one rate leaves the other kinds' failures as they were.
  FailureStream(const Parts& parts, const FailureSpec& spec, const Replay& replay, std::uint64_t seed);

  [[nodiscard]] const Failure& next() const { return *std::ranges::min_element(upcoming_, {}, &Failure::at); }
  Failure take();

 private:
  void draw(PartKind kind);
  void read_recorded();

  const Parts& parts_;
  const FailureSpec& spec_;
  std::span<const Failure> recorded_;
  std::vector<std::uint32_t> host_places_;  // of a file's foreign hosts
  std::vector<Random> draws_;
  std::array<Failure, part_kind_names.size() + 1> upcoming_ = {};  // of each kind, and then of the file
};

// Of all parts of one kind together.
double failures_per_second(const Parts& parts, const FailureSpec& spec, PartKind kind);

}  // namespace closim::inline operations
