// A phase that the executor has started, with what is kept of it if it repeats.
//
// A repeating phase is routed once. The first time that it runs undisturbed (link_bookings.hpp), its rates
// are recorded. After that it is *replayed*: it makes no flows, and ends when the recording says. If another
// request disturbs it midway, its flows are made as the recording has them then, and go to the solver.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sim/executor/engine.hpp"
#include "sim/flow/flow_mapper.hpp"
#include "sim/flow/link_bookings.hpp"

namespace closim::flow {

// Its times count from the request's start.
struct PhaseRecording {
  struct RateChange {
    Time at;
    std::uint32_t flow;
    LinkId bottleneck;
    double rate;
  };

  Time sent;
  Time arrived;
  LinkId blamed;
  bool complete = false;
  std::vector<RateChange> changes;
  // What the meter counted. The last two are for a history.
  std::vector<double> delay_s;
  std::map<std::tuple<std::size_t, Time, Time>, double> carried;  // bytes a second on a tier, from and to
  std::map<Time, std::uint32_t> durations;
};

struct RoutedPhase {
  struct Route {
    FlowMapper::Demand demand;
    std::uint32_t first_use;
    std::uint32_t use_count;
    std::uint32_t first_crossing;
    std::uint32_t crossing_count;
    std::uint32_t edges;
  };

  [[nodiscard]] std::span<const Use> uses_of(const Route& route) const {
    return std::span(uses).subspan(route.first_use, route.use_count);
  }
  [[nodiscard]] std::span<const LeafCrossing> crossings_of(const Route& route) const {
    return std::span(crossings).subspan(route.first_crossing, route.crossing_count);
  }

  std::vector<Route> routes;  // by transfer; empty until it first starts
  Peaks peaks;
  std::uint64_t starts = 0;
  bool refused = false;        // it is routed afresh each time
  bool recorder_busy = false;  // with a request that records
  PhaseRecording recording;
  std::vector<Use> uses;
  std::vector<LeafCrossing> crossings;
  Label label;
  LibraryCosts library;
};

struct Request {
  enum class Mode : std::uint8_t { solved, recorded, replayed };

  WorkRequestId wr_id;
  Label label;
  Mode mode = Mode::solved;
  std::uint32_t flows_left = 0;
  Time start;
  Time finish;
  RoutedPhase* phase = nullptr;  // if it is kept
  Booking booking;
  Peaks own_peaks;  // if it is not
  LibraryCosts library;

  [[nodiscard]] PhaseRecording* recording() const {
    return mode == Mode::recorded ? &phase->recording : nullptr;
  }
};

}  // namespace closim::flow
