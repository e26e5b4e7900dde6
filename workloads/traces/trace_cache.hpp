// Keeps traces that were read, so that the points of a sweep do not each read them again. Threads may share
// it.
#pragma once

#include <mutex>

#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

class TraceCache {
 public:
  std::shared_ptr<const Trace> get(Trace (*read)(const TraceRequest&), const TraceRequest& request) {
    const std::scoped_lock lock(mutex_);
    const Key key{read,          request.path,   request.groups.path, request.peers.path,
                  request.ranks, request.offered};
    if (!entries_.contains(key)) {
      if (operations_ > most_kept_operations) std::tie(entries_, operations_) = std::pair(Entries(), 0.0);
      Warnings raised;
      const auto trace = std::make_shared<const Trace>(
          read({request.path, request.path_at, request.ranks, request.ranks_at, request.offered,
                request.groups, request.peers, request.folder, raised}));
      operations_ += trace->operations();
      entries_[key] = {trace, raised};
    }
    request.warnings.add(entries_[key].second);
    return entries_[key].first;
  }

 private:
  using Key = std::tuple<Trace (*)(const TraceRequest&), std::string, std::string, std::string,
                         std::optional<std::uint32_t>, std::uint32_t>;
  using Entries = std::map<Key, std::pair<std::shared_ptr<const Trace>, Warnings>>;
  // About 1 GB. Past that, the next new trace replaces all the others.
  static constexpr double most_kept_operations = 3e6;

  std::mutex mutex_;
  Entries entries_;
  double operations_ = 0;
};

}  // namespace closim::inline traces
