// What an engine counted on each link.
#pragma once

#include "sim/executor/placed_job.hpp"
#include "sim/executor/run_history.hpp"

namespace closim::inline executor {

// Bytes are counted apart for each job and purpose. With many jobs, the later ones are counted together.
class TrafficClasses {
 public:
  explicit TrafficClasses(std::span<const PlacedJob> jobs);
  // Classes that stand for something other than jobs.
  explicit TrafficClasses(std::uint32_t count) : labels_(count) {}

  [[nodiscard]] std::uint32_t count() const { return size32(labels_); }
  [[nodiscard]] std::uint32_t of(Label label) const {
    return class_of_[label.job][static_cast<std::size_t>(label.purpose)];
  }
  // None unless the job has all its classes to itself.
  [[nodiscard]] std::vector<std::uint32_t> of(JobId job) const;
  // Its job is invalid for the class that the later jobs share.
  [[nodiscard]] Label label(std::uint32_t index) const { return labels_[index]; }

 private:
  std::vector<Label> labels_;
  IdVector<JobId, std::array<std::uint8_t, purpose_names.size()>> class_of_;
};

// Bytes over what could have been carried. It is rounded to ten places, so that equally loaded links compare
// equal and a full one shows 1.
inline double utilization_of(double bytes, double bytes_per_second, Time span) {
  return bytes > 0 && bytes_per_second > 0
             ? std::round(bytes / (bytes_per_second * span.seconds()) * 1e10) / 1e10
             : 0;
}

// Equal stretches of a run's time.
struct Intervals {
  Time start;
  Time length;
  std::uint32_t count = 0;

  [[nodiscard]] Time begin_of(std::uint32_t interval) const { return start + length * interval; }
};

struct LinkLoads {
  LinkLoads(std::span<const PlacedJob> jobs, const Fabric& fabric, std::optional<Intervals> by_time = {})
      : intervals(by_time),
        classes(by_time ? TrafficClasses(by_time->count) : TrafficClasses(jobs)),
        wire_bytes(std::size_t{fabric.links().size()} * classes.count()),
        delay_s(fabric.cable_tiers() + 1) {}

  [[nodiscard]] std::size_t index(LinkId link, std::uint32_t traffic_class) const {
    return std::size_t{link.value} * classes.count() + traffic_class;
  }
  [[nodiscard]] std::span<const double> by_class(LinkId link) const {
    return {wire_bytes.data() + index(link, 0), classes.count()};
  }

  std::optional<Intervals> intervals;  // if given, the classes are these, which only the flow engine counts
  TrafficClasses classes;
  std::vector<double> wire_bytes;
  // The time that transfers lost to sharing, by the tier of the link that held them back, with NVLink first.
  std::vector<double> delay_s;
  std::optional<RunHistory> history;  // an engine fills it if it is there, or else removes it
};

}  // namespace closim::inline executor
