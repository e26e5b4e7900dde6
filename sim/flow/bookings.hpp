// Tells which requests may *sleep*: their rates are those that they would have alone in the network.
//
// Each request books its call's peaks. A link whose peaks add up to at most its capacity cannot slow one
// request for another's sake. So a request with only such links is undisturbed, even if it shares them, as
// sprayed flows share a leaf's uplinks.
#pragma once

#include <boost/container/small_vector.hpp>

#include "sim/flow/request.hpp"

namespace closim::flow {

class Bookings {
 public:
  // Only a call that is listed may be booked or found.
  void list(Call& call);
  void unlist(Call& call);
  void find_calls(LinkId link, std::vector<Call*>& calls) const;

  // Books a request that is starting, and leaves it asleep if it may sleep and fits. Any request that is
  // disturbed, perhaps this one, is marked awake and appended.
  void book(Request& request, bool may_sleep, std::vector<Request*>& woken);
  void unbook(const Request& request);
  void wake(Request& request, std::vector<Request*>& woken);
  // A link with a queue has no room for a sleeper.
  void book_queue(LinkId link, std::vector<Request*>& woken);
  void unbook_queue(LinkId link) { words_[link.value] -= Booked::full; }

 private:
  void wake_sleepers(LinkId link, std::vector<Request*>& woken);

  std::vector<std::uint64_t> words_;                             // by link; see Booked
  std::vector<boost::container::small_vector<Call*, 1>> calls_;  // by block of links
};

}  // namespace closim::flow
