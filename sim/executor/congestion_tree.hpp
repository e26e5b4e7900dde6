// Where pauses began, and whom they reached. Both engines report these.
#pragma once

#include "base/fields.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline executor {

// The trees that stopped links the longest are listed.
constexpr std::size_t trees_listed = 5;
constexpr std::size_t victims_listed = 5;

// A link whose queue stopped others, directly or through further ones.
struct CongestionTree {
  struct Victim {
    std::string job;
    std::uint32_t source;
    std::uint32_t destination;

    CLOSIM_FIELDS(job, named("src", source), named("dst", destination))
  };

  LinkId root;
  std::string from;
  std::string to;
  std::uint64_t links_stopped = 0;
  Time stopped;                      // summed over those links
  std::uint64_t victim_count = 0;    // flows or queue pairs that cross a stopped link and not the root
  std::vector<Victim> victims = {};  // the first few
  // When it first stopped each link, and first held back a victim that each host sent.
  std::map<LinkId, Time> link_since = {};
  std::map<HostId, Time> victim_since = {};

  CLOSIM_FIELDS(named("link", root), from, to, named("links_paused", links_stopped),
                named("pause_s", stopped), victim_count, victims)
};

template <class Key>
void keep_earliest(std::map<Key, Time>& times, Key key, Time time) {
  Time& kept = times.try_emplace(key, time).first->second;
  kept = std::min(kept, time);
}

}  // namespace closim::inline executor
