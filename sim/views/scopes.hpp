// Divides a fabric's hosts into sites, pods and racks, whether it was generated or imported. A scope is the
// part that one view shows: some of those, or some hosts.
#pragma once

#include "topology/builders/topology.hpp"

namespace closim::inline views {

struct Scope {
  enum class Level : std::uint8_t { fabric, site, pod, rack, host };
  static constexpr std::array<std::string_view, 5> level_names = {"fabric", "site", "pod", "rack", "host"};

  Level level = Level::fabric;
  std::uint32_t first = 0;
  std::uint32_t last = 0;

  // Such as pod/3 or rack/16-19.
  [[nodiscard]] std::string id() const;
  [[nodiscard]] bool is_one_host() const { return level == Level::host && first == last; }
};

class Scopes {
 public:
  static constexpr std::size_t most_columns = 32;

  // A part of a scope, with the hosts that it has in that scope.
  struct Column {
    Scope scope;
    std::vector<HostId> hosts;
  };

  // `order` lists the hosts from left to right. If it is empty, they stand by number.
  Scopes(const Topology& topology, std::vector<HostId> order);

  [[nodiscard]] std::string name(const Scope& scope) const;
  // Such as racks.
  [[nodiscard]] std::string plural(Scope::Level level) const;
  [[nodiscard]] std::vector<HostId> hosts(const Scope& scope) const;
  // Its sites, or else the smallest parts that fit a row, or else runs of neighboring parts.
  [[nodiscard]] std::vector<Column> columns(const Scope& scope) const;
  // Those that hold all of these hosts, from the whole fabric down. A level with one member is left out.
  [[nodiscard]] std::vector<Scope> around(std::span<const HostId> hosts) const;
  // Every site, pod, rack and host.
  [[nodiscard]] std::vector<Scope> all() const;
  // Whether the host is in the second half of the order.
  [[nodiscard]] bool in_second_half(HostId host) const { return 2 * place_[host] + 1 >= order_.size(); }

 private:
  using Numbers = std::array<std::uint32_t, Scope::level_names.size()>;  // of a host's site, pod and so on

  [[nodiscard]] std::uint32_t number(HostId host, Scope::Level level) const {
    return numbers_[host][static_cast<std::size_t>(level)];
  }
  [[nodiscard]] std::vector<Column> split(std::span<const HostId> hosts, Scope::Level level) const;
  [[nodiscard]] std::string member_name(Scope::Level level, std::uint32_t number) const;

  const Topology& topology_;
  std::vector<HostId> order_;
  IdVector<HostId, std::uint32_t> place_;  // in that order
  IdVector<HostId, Numbers> numbers_;
  std::vector<Scope::Level> levels_;  // those with several members, the largest first
};

// Joins runs of equal length, so that at most `most` parts are left. join(part, next) adds one to another.
template <class Part, class Join>
std::vector<Part> join_neighbors(std::vector<Part> parts, std::size_t most, const Join& join) {
  std::vector<Part> joined;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i % divide_up(parts.size(), most) == 0) {
      joined.push_back(std::move(parts[i]));
    } else {
      join(joined.back(), parts[i]);
    }
  }
  return joined;
}

}  // namespace closim::inline views
