// htsim's connection matrices (.cm): flows, and the triggers that start one when others have ended.

#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "workloads/traffic/traffic.hpp"

namespace closim::inline traffic {
namespace {

// A trigger takes one signal from each of its signalers to each of its waiters.
constexpr std::uint64_t most_signals = 20'000'000;

class Reader {
 public:
  Reader(std::string_view text, std::uint32_t most_ranks, Time start_unit, TrafficSpec& spec)
      : in_(text, spec.file.string()), most_ranks_(most_ranks), start_unit_(start_unit), spec_(spec) {}

  void read() {
    while (in_.next_line()) {
      if (in_.rest().empty() || in_.take("#") || in_.take("Nodes") || in_.take("Triggers")) continue;
      if (in_.take("Connections")) {
        declared_ = {count(), in_.where()};
      } else if (in_.take("trigger")) {
        read_trigger();
      } else if (in_.take("Failures") || in_.take("failure")) {
        if (!in_.take("0"))
          in_.fail(
              "failures are not read from here; remove them, and list them under 'faults' in the scenario");
      } else {
        read_flow();
      }
    }
    if (spec_.listed.empty() || (declared_ && declared_->first != spec_.listed.size())) {
      throw InputError(declared_ ? declared_->second : in_.where(),
                       fmt::format("the file lists {}, so it may be cut short; fix it, or its 'Connections'",
                                   format_count(spec_.listed.size(), "flow")));
    }
    for (auto& [id, pending] : triggers_) finish_trigger(id, pending);
  }

 private:
  struct PendingTrigger {
    Trigger trigger;
    Location where;
    bool defined = false;
    std::uint64_t signals = 0;  // that start all its flows; 0 for multishot, where each signal starts one
  };

  std::uint64_t count() {
    const Location where = in_.where();
    return parse_count(in_.take_word(), where);
  }
  std::uint32_t rank() {
    const auto rank = in_.take_number();
    if (!rank) in_.fail("expected a flow; write one like '0->5 start 0 size 2000000'");
    if (*rank >= most_ranks_)
      in_.fail(fmt::format("host {} is past the {} that the job can have; enlarge the fabric", *rank,
                           format_count(most_ranks_, "GPU")));
    return static_cast<std::uint32_t>(*rank);
  }
  PendingTrigger& trigger() {
    const Location where = in_.where();
    return triggers_.try_emplace(count(), PendingTrigger{{}, where}).first->second;
  }

  void read_flow() {
    Message message{rank(), 0, Bytes{-1}, {}};
    if (!in_.take("->")) in_.fail("expected '->' and the destination");
    message.destination = rank();
    if (message.source == message.destination)
      in_.fail("this host sends to itself; change or remove the line");
    const Names keywords = {"size", "start", "trigger", "send_done_trigger", "recv_done_trigger",
                            "id",   "prio",  "msg"};
    while (!in_.rest().empty()) {
      Location where = in_.where();
      const std::string_view word = in_.take_word();
      if (std::ranges::find(keywords, word) == keywords.end())
        throw InputError(where, fmt::format("unknown keyword {}; {}", quote(word), suggest(word, keywords)));
      where.key = word;
      if (word == "size") {
        message.size = parse_size(in_.take_word(), where);
      } else if (word == "start") {
        message.start = parse_time(in_.take_word(), where, start_unit_);
      } else if (word == "trigger") {
        trigger().trigger.waiters.push_back({size32(spec_.listed), 0});
      } else if (word.ends_with("trigger")) {
        trigger().trigger.signalers.push_back(size32(spec_.listed));
      } else {
        count();
      }
    }
    if (message.size < Bytes{}) in_.fail("this flow has no size; add one, as in 'size 2000000'");
    spec_.listed.push_back(message);
  }

  void read_trigger() {
    if (!in_.take("id")) in_.fail("expected a trigger; write one like 'trigger id 1 oneshot'");
    PendingTrigger& pending = trigger();
    if (pending.defined) in_.fail("this trigger is defined twice; renumber one");
    pending.defined = true;
    if (in_.take("multishot")) return;
    pending.signals = in_.take("oneshot") ? 1 : in_.take("barrier") && in_.take("count") ? count() : 0;
    if (pending.signals == 0)
      in_.fail("expected the trigger's kind; write oneshot, multishot or 'barrier count 2'");
  }

  void finish_trigger(std::uint64_t id, PendingTrigger& pending) {
    if (!pending.defined)
      throw InputError(
          pending.where,
          fmt::format("trigger {0} is never defined; add a line like 'trigger id {0} oneshot'", id));
    Trigger& trigger = pending.trigger;
    for (std::size_t i = 0; i < trigger.waiters.size(); ++i) {
      const std::uint64_t needed = pending.signals > 0 ? pending.signals : i + 1;
      if (needed > trigger.signalers.size()) {
        throw InputError(pending.where,
                         fmt::format("trigger {} needs {} and gets {}; add a send_done_trigger", id,
                                     format_count(needed, "signal"), trigger.signalers.size()));
      }
      trigger.waiters[i].signals = static_cast<std::uint32_t>(needed);
    }
    signals_ += trigger.waiters.size() * trigger.signalers.size();
    if (signals_ > most_signals)
      throw InputError(pending.where, fmt::format("the triggers pass over {} signals; use smaller ones",
                                                  format_count(most_signals)));
    spec_.triggers.push_back(std::move(trigger));
  }

  LineScanner in_;
  std::uint32_t most_ranks_;
  Time start_unit_;
  TrafficSpec& spec_;
  std::optional<std::pair<std::uint64_t, Location>> declared_;
  std::map<std::uint64_t, PendingTrigger> triggers_;
  std::uint64_t signals_ = 0;
};

}  // namespace

bool is_connection_matrix(std::string_view text) {
  LineScanner in(text, {});
  while (in.next_line() && (in.rest().empty() || in.rest().starts_with('#'))) continue;
  return (in.take("Nodes") || in.take("Connections")) && in.take_number();
}

void read_connection_matrix(std::string_view text, std::uint32_t most_ranks, Time start_unit,
                            TrafficSpec& spec) {
  Reader(text, most_ranks, start_unit, spec).read();
}

}  // namespace closim::inline traffic
