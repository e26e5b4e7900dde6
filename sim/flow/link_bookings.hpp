// Tells which requests are *undisturbed*: their rates are those that they would have alone in the network.
//
// Each request books its peak on every link, which is the load if all its flows ran at their line rates. A
// link whose peaks add up to at most its capacity cannot slow one request for another's sake. So a request
// with only such links is undisturbed, even if it shares them, as sprayed flows share a leaf's uplinks.
#pragma once

#include <span>
#include <vector>

#include "sim/flow/sharing.hpp"

namespace closim::flow {

using RequestId = Id<struct RequestTag>;

struct Peak {
  // Whole numbers keep the sums exact. This one is the link's capacity.
  static constexpr std::uint32_t full = 1U << 31U;

  LinkId link;
  std::uint32_t share;
};

struct Booking;

// The peaks of a phase. If it is watched, it must stay in place as long as the LinkBookings.
struct Peaks {
  void add_flow(std::span<const Use> uses, double line_rate, const IdVector<LinkId, double>& capacities);
  // Adds up those of each link, to at most its capacity.
  void merge();

  std::vector<Peak> list;
  std::vector<Booking*> watched;
  bool indexed = false;
};

struct Booking {
  PartitionId partition;
  RequestId request;
  Peaks* peaks = nullptr;
  bool watched = false;  // its owner is told when it is disturbed
};

class LinkBookings {
 public:
  explicit LinkBookings(std::size_t links) : booked_(links), last_user_(links) {}

  // Appends the watched bookings that it disturbs, itself included, and stops watching them.
  void add(Booking& booking, std::vector<Booking*>& disturbed);
  void remove(Booking& booking);

 private:
  using UserId = Id<struct UserTag>;
  // One of a link's list of the phases that have ever been watched on it.
  struct User {
    Peaks* peaks;
    UserId earlier;
  };

  template <class Visit>
  void for_each_link(const Peaks& peaks, const Visit& visit);
  void disturb_users(LinkId link, std::vector<Booking*>& disturbed);
  void stop_watching(Booking& booking);

  struct Booked {
    std::uint64_t shares = 0;
    std::uint64_t watched = 0;
  };
  IdVector<LinkId, Booked> booked_;
  IdVector<LinkId, UserId> last_user_;
  IdVector<UserId, User> users_;
};

}  // namespace closim::flow
