// One partition's view of a window: its clock, its events in order, its queued packets and its counters.
//
// A window is no longer than any cable's delay, so nothing that a group does in it can reach another group.
// Each group runs through the whole window alone, while its state is in the cache.
#pragma once

#include "base/pool.hpp"
#include "sim/executor/packet_report.hpp"
#include "sim/packet/calendar.hpp"

namespace closim::packet {

using QueuedId = Id<struct QueuedTag>;

// A window's offsets must fit an event's key.
constexpr Time longest_window = Time::nanoseconds(1'000'000);

// The time that one link was stopped on account of one root.
struct Stall {
  Time total;
  Time first = Time::never();
  Time last;
};

class alignas(64) Shard {
 public:
  struct Queued {
    Packet packet;
    LinkId ingress;
    QueuedId next;
  };

  Shard(PartitionId partition, Calendar& calendar, Time window_length, std::uint32_t groups,
        std::uint32_t tiers)
      : id(partition), deepest(tiers), calendar_(calendar), length_(window_length), group_ends_(groups + 1) {
    CLOSIM_ASSERT(window_length <= longest_window);
  }

  // Sorts the window's events, and returns the groups that have any.
  std::span<const std::uint32_t> open(Window window, const Calendar::Block* blocks);
  void enter(std::uint32_t group);
  // Of the group that was entered.
  [[nodiscard]] Time next_time() const {
    const std::uint64_t key = std::min(next_key(), timers_.empty() ? no_key : timers_.front().key);
    return key == no_key ? Time::never() : start_ + Time{static_cast<std::int64_t>(key >> time_shift)};
  }
  // Sets the clock too. The event is good until the next call.
  const Event& pop();

  // For another group, so never within this window.
  void send(Time at, LinkId link, Place place, EventKind kind, const Packet& packet) {
    const std::int64_t since = (at - start_).value;
    // Dividing is slow, and most events are only a window or two away.
    const std::int64_t ahead =
        since < 3 * length_.value ? 1 + (since >= 2 * length_.value ? 1 : 0) : since / length_.value;
    calendar_.post(id, window_ + ahead,
                   {static_cast<std::uint32_t>(since - ahead * length_.value), link, place, kind, packet});
  }
  // For any window that has not begun.
  void send_between_windows(Time at, LinkId link, Place place, EventKind kind, const Packet& packet) {
    calendar_.post(id, at.value / length_.value,
                   {static_cast<std::uint32_t>(at.value % length_.value), link, place, kind, packet});
  }
  // For the group that is running.
  void set_timer(Time at, LinkId link, EventKind kind, QueuePair* queue_pair = nullptr,
                 std::uint32_t tag = 0);
  // Counts a packet that is lost on the link, or at its far end.
  void drop(LinkId link, const char* why);

  [[nodiscard]] Time window_end() const { return start_ + length_; }

  PartitionId id;
  Time now;
  Pool<QueuedId, Queued> queued;
  PacketCounters counters;
  std::vector<std::int64_t> deepest;                // queue at each tier, since the engine last looked
  std::unordered_map<std::uint64_t, Stall> stalls;  // by root and link

 private:
  // Ordered by time, then link, then kind.
  struct Due {
    std::uint64_t key;
    const Event* event;
  };
  struct Timer {
    std::uint64_t key;
    QueuePair* queue_pair;
    std::uint32_t tag;
  };
  static constexpr std::uint64_t no_key = ~std::uint64_t{0};
  static constexpr unsigned link_shift = 4;
  static constexpr unsigned time_shift = 34;

  static std::uint64_t key_of(std::uint64_t offset, LinkId link, EventKind kind) {
    return offset << time_shift | std::uint64_t{link.value} << link_shift | static_cast<std::uint64_t>(kind);
  }
  [[nodiscard]] std::uint64_t next_key() const { return next_ < last_ ? ordered_[next_].key : no_key; }

  Calendar& calendar_;
  Time length_;
  Window window_ = 0;
  Time start_;
  std::uint32_t group_ = 0;
  std::vector<Due> due_;  // group by group
  std::vector<std::uint32_t> group_ends_;
  std::vector<std::uint32_t> busy_groups_;
  std::vector<Due> ordered_;  // the running group's
  std::vector<std::uint32_t> slice_ends_;
  std::size_t next_ = 0;
  std::size_t last_ = 0;
  std::vector<Timer> timers_;  // a heap
  Event fired_ = {};
};

}  // namespace closim::packet
