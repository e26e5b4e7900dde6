// A *request* is one start of a call. While others can slow it, it is *awake*, and a rule of sharing moves
// its flows.
#pragma once

#include "sim/executor/engine.hpp"
#include "sim/flow/call.hpp"

namespace closim::flow {

using RequestId = Id<struct RequestTag>;

struct Request {
  enum class State : std::uint8_t { free, starting, asleep, awake, sent };

  RequestId id;
  State state = State::free;
  PartitionId partition;
  WorkRequestId wr_id;
  Call* call = nullptr;  // until it has been sent
  Time start;
  Time sent;                    // by its last flow so far
  Time finish;                  // when all that it has sent will have arrived
  Time cut_at = Time::never();  // when a fault lost its packets
  Time waited = {};             // for a timeout after that
  LinkId blamed = {};
  std::uint32_t flows_left = 0;
  // By flow, if it has been routed again: its bytes that were left then, or `ended`.
  std::vector<double> left = {};

  static constexpr double ended = -1;
};

// How far one of a request's flows has come.
struct Progress {
  double left = 0;  // in bytes, as of `updated`
  double pace = 0;
  double free_rate = 0;
  Time updated;
  std::uint32_t route = 0;
  LinkId held_by = {};
  // The link that has cost it the most, and how many seconds that and all have cost.
  LinkId blamed = {};
  float blamed_s = 0;
  float lost_s = 0;

  [[nodiscard]] bool is_slowed() const { return held_by.valid() && pace < free_rate * (1 - 1e-9); }
  void advance(Time now) {
    const double seconds = (now - updated).seconds();
    left = std::max(left - pace * seconds, 0.0);
    updated = now;
    if (!is_slowed()) return;
    const auto lost = static_cast<float>((1 - pace / free_rate) * seconds);
    lost_s += lost;
    if (held_by != blamed && lost <= blamed_s) return;
    blamed_s = lost + (held_by == blamed ? blamed_s : 0);
    blamed = held_by;
  }
};

// Hears what happens to flows.
class FlowListener {
 public:
  explicit FlowListener(bool follows_paces = false) : follows_paces_(follows_paces) {}
  virtual ~FlowListener() = default;

  // Moves a flow on to `now` at its pace.
  void advance(Request& request, Progress& flow, Time now) {
    if (follows_paces_) on_run(request, flow, now);
    flow.advance(now);
  }
  // A switch's port slows it.
  virtual void on_held(Request& request, LinkId link) = 0;
  // Its last byte leaves at `flow.updated`, which may be a little before or after the clock's time.
  virtual void on_sent(Request& request, const Progress& flow) = 0;

 private:
  virtual void on_run(Request& /*request*/, const Progress& /*flow*/, Time /*to*/) {}

  bool follows_paces_;
};

// A rule for the rates of the flows that are awake. An instant calls run(), then add() and take_out() in any
// order, and then settle(). A request is not taken out before the settle() that follows its add().
class Sharing {
 public:
  virtual ~Sharing() = default;

  virtual void run(Time now) = 0;
  virtual void add(Request& request, std::span<const Progress> flows) = 0;
  // Appends the flows that have not ended.
  virtual void take_out(Request& request, Time now, std::vector<Progress>& flows) = 0;
  virtual void settle(Time now) = 0;
  virtual Time next() = 0;
  // Another that shares its links has just started or ended, and lasts about `span`.
  virtual void tell(const Request& /*request*/, Time /*span*/) {}
  // The link has no flows.
  virtual void on_new_capacity(LinkId link) = 0;
  // Adds its counts, and what it has found.
  virtual void report(EngineTotals& totals) = 0;

  [[nodiscard]] std::uint64_t rate_changes() const { return rate_changes_; }

 protected:
  void count_rate_changes(std::size_t count) { rate_changes_ += count; }

 private:
  std::uint64_t rate_changes_ = 0;
};

}  // namespace closim::flow
