// With a `tolerance`, skips the steady parts of a run, after Wormhole (arXiv 2602.10615).
//
// It sorts the queue pairs into groups that share no port (flow_group.hpp), and freezes a group while it
// skips (freezer.hpp). A flow that starts on a group's ports ends the skip, unless it is *recurring*: flows
// of its kind have started so often that the group's samples stand for it too.
#pragma once

#include "sim/packet/flow_group.hpp"
#include "sim/packet/freezer.hpp"

namespace closim::packet {

class FastForward {
 public:
  FastForward(const EngineSetup& setup, Freezer freezer, std::uint32_t partitions, Time fabric_round_trip,
              PacketReport& report);

  // Within a window, on the partition's thread.
  void note_start(PartitionId partition, const FlowStart& start) {
    states_[partition].started.push_back(start);
  }
  // Returns whether the event is of a frozen port, and so has been put aside.
  bool put_aside(const Shard& shard, const Event& event) {
    if (!skips() || !freezer_.must_wait(event)) return false;
    states_[shard.id].put_aside.push_back({shard.now, event});
    return true;
  }
  [[nodiscard]] bool skips() const { return frozen_groups_ > 0; }

  // The rest is for between windows.
  void exchange(PartitionSet ran);
  [[nodiscard]] Time next_time() const;
  // Does what is due at `now`, the start of the next window. No skip goes past `until`. Returns the
  // partitions that have new work, or have posted events.
  PartitionSet run(Time now, Time until);
  void change_network(const Network& network, Time now);
  // Completes the report and the link loads.
  void finish(Time now);
  [[nodiscard]] double skipped_hops() const { return skipped_hops_; }

 private:
  using GroupId = Id<struct FlowGroupTag>;
  struct Group {
    std::unique_ptr<FlowGroup> flows;
    std::vector<LinkId> links;
    Time due;                // never, while it has no work and is not frozen
    bool disturbed = false;  // it must be grouped anew
    std::optional<Freezer::Freeze> freeze;
    Time stepped_at;
    Time skip_end;
  };
  struct Starts {
    std::uint32_t count = 0;
    Time last = Time::never();
  };
  struct alignas(64) PartitionState {
    std::vector<FlowStart> started;
    std::vector<Freezer::TimedEvent> put_aside;
  };

  void admit_starts(Time now);
  void admit(const FlowStart& start, bool long_enough, Time now);
  void join(GroupId id, PairFlow& flow, const FlowStart& start, bool may_skip, Time now);
  void take_trunks(GroupId id, const PairFlow& flow);
  void schedule(GroupId id, Time due);
  void disturb(GroupId id, Time now);
  void dissolve(GroupId id, Time now);
  void plan_groups(Time now);
  void form_groups(Time now);
  void end_sample(GroupId id, Time now, Time until);
  void advance(Group& group, Time now);
  void count(PairFlow& flow);
  void step(GroupId id, Time now);
  void thaw(Group& group, Time now);

  Freezer freezer_;
  FlowGroup::Rules rules_;
  std::optional<PairLinks> links_;
  LinkLoads* loads_;
  PacketReport& report_;
  std::size_t endpoints_;
  IdVector<PartitionId, PartitionState> states_;

  std::vector<FlowStart> started_;
  std::map<FlowKind, Starts> starts_;
  std::unordered_map<const QueuePair*, PairFlow> flows_;
  std::vector<PairFlow*> ungrouped_;
  Time form_at_ = Time::never();
  Pool<GroupId, Group> groups_;
  IdVector<LinkId, GroupId> group_of_;
  std::set<std::pair<Time, GroupId>> due_;
  std::uint32_t frozen_groups_ = 0;
  double skipped_hops_ = 0;
};

}  // namespace closim::packet
