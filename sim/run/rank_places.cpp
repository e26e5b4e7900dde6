// Chooses the GPUs of all jobs: side by side if they fit, and otherwise in turns.
#include "sim/flow/flow_engine.hpp"
#include "sim/run/run.hpp"
#include "sim/run/run_spec.hpp"
#include "workloads/placement/allocator.hpp"

namespace closim::inline run {
namespace {

// Jobs that name their hosts always go first, so that no other takes those.
enum class Order : std::uint8_t { as_listed, largest_segments_first, without_segments };

struct RankPlaces {
  IdVector<JobId, std::vector<GpuId>> gpus;
  std::uint32_t split_jobs = 0;  // that had no room for their largest segments
};

RankPlaces place_in_order(const Cluster& cluster, const RunSpec& spec, Order order) {
  RankPlaces places{IdVector<JobId, std::vector<GpuId>>(spec.jobs.size())};
  IdVector<JobId, std::vector<std::uint32_t>> segments;
  for (const JobSpec& job : spec.jobs)
    segments.add(order == Order::without_segments ? std::vector<std::uint32_t>() : job.wanted_segments());
  std::vector<JobId> turns = segments.ids().list();
  const auto largest = [&](JobId id) { return segments[id].empty() ? 1 : segments[id].front(); };
  if (order == Order::largest_segments_first) std::ranges::stable_sort(turns, std::greater(), largest);
  std::stable_partition(turns.begin(), turns.end(),
                        [&](JobId id) { return !spec.jobs[id.value].placement.hosts.empty(); });
  Allocator allocator(cluster.fabric(), cluster.gpu_pools());
  for (const JobId id : turns) {
    const JobSpec& job = spec.jobs[id.value];
    places.gpus[id] =
        allocator.take(job.ranks(), job.placement,
                       stream_seed(cluster.spec().seed, Stream::placement, id.value), segments[id]);
    if (!keeps_segments(cluster.fabric(), places.gpus[id], largest(id))) ++places.split_jobs;
  }
  return places;
}

// First come, first served. A job that finds too few GPUs takes those of the jobs that will end first. A pass
// of the jobs that then hold GPUs says which those are.
class TurnTaker {
 public:
  TurnTaker(const Cluster& cluster, RunSpec spec)
      : cluster_(cluster.without_faults()),
        spec_(std::move(spec)),
        allocator_(cluster.fabric(), cluster.gpu_pools()),
        gpus_(spec_.jobs.size()) {
    spec_.tunes = true;
  }

  IdVector<JobId, std::vector<GpuId>> place() {
    for (const JobId id : in_order_of_start(spec_)) {
      const JobSpec& job = spec_.jobs[id.value];
      const auto take = [&] {
        gpus_[id] = allocator_.take(job.ranks(), job.placement,
                                    stream_seed(cluster_.spec().seed, Stream::placement, id.value),
                                    job.wanted_segments());
      };
      const auto can_end_first = [&](const PlacedJob& other) {
        return !other.repeats() && spec_.jobs[other.id.value].start < job.start;
      };
      while (gpus_[id].empty()) {
        if (std::ranges::none_of(holders_, can_end_first)) {
          take();
        } else if (!Problems().attempt(take)) {
          release_first_to_end(can_end_first);
        }
      }
      Warnings ignored;
      holders_.push_back(place_job(cluster_, spec_, id, gpus_[id], ignored));
      holders_.back().start = std::max(job.start, last_release_);
      finishes_.clear();
    }
    return gpus_;
  }

 private:
  void release_first_to_end(const std::function<bool(const PlacedJob&)>& can_end) {
    if (finishes_.empty()) {
      const RunRecord pass = run_pass(cluster_, holders_, flow::make_flow_engine);
      for (std::size_t i = 0; i < holders_.size(); ++i) finishes_[holders_[i].id] = pass.ends[i].finish;
    }
    const auto first = std::ranges::min_element(holders_, {}, [&](const PlacedJob& job) {
      return can_end(job) ? finishes_.at(job.id) : Time::never();
    });
    last_release_ = std::max(last_release_, finishes_.at(first->id));
    allocator_.release(first->gpus, spec_.jobs[first->id.value].placement.slice);
    holders_.erase(first);
  }

  Cluster cluster_;
  RunSpec spec_;
  Allocator allocator_;
  IdVector<JobId, std::vector<GpuId>> gpus_;
  std::vector<PlacedJob> holders_;
  std::map<JobId, Time> finishes_;  // of those, once they have been timed
  Time last_release_;
};

}  // namespace

std::vector<JobId> in_order_of_start(const RunSpec& spec) {
  std::vector<JobId> order = IdRange<JobId>{JobId{0}, JobId{size32(spec.jobs)}}.list();
  std::ranges::stable_sort(order, {}, [&](JobId id) {
    return std::pair(spec.jobs[id.value].start, spec.jobs[id.value].placement.hosts.empty());
  });
  return order;
}

// An earlier job may leave no room for a later one's segments, and segments none for a later job at all.
IdVector<JobId, std::vector<GpuId>> place_ranks(const Cluster& cluster, const RunSpec& spec) {
  std::optional<RankPlaces> best;
  for (const Order order : {Order::as_listed, Order::largest_segments_first}) {
    Problems().attempt([&] {
      RankPlaces places = place_in_order(cluster, spec, order);
      if (!best || places.split_jobs < best->split_jobs) best = std::move(places);
    });
    if (best && (best->split_jobs == 0 || spec.jobs.size() == 1)) break;
  }
  const auto place_anyhow = [&] { best = place_in_order(cluster, spec, Order::without_segments); };
  if (!best && spec.starts_together()) place_anyhow();
  if (!best) Problems().attempt(place_anyhow);
  return best ? std::move(best->gpus) : TurnTaker(cluster, spec).place();
}

}  // namespace closim::inline run
