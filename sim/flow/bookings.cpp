#include "sim/flow/bookings.hpp"

namespace closim::flow {

void Bookings::list(Call& call) {
  call.peaks.for_each_block([&](std::uint32_t block) {
    if (block >= calls_.size()) {
      calls_.resize(block + block / 2 + 1);
      words_.resize(calls_.size() * Peaks::block_size, Booked::empty);
    }
    calls_[block].push_back(&call);
  });
}

// Calls that are not kept come and go at the end of the lists.
void Bookings::unlist(Call& call) {
  call.peaks.for_each_block([&](std::uint32_t block) {
    auto& calls = calls_[block];
    *std::find(calls.rbegin(), calls.rend(), &call) = calls.back();
    calls.pop_back();
  });
}

void Bookings::find_calls(LinkId link, std::vector<Call*>& calls) const {
  if (link.value >= words_.size()) return;
  std::ranges::copy_if(calls_[link.value / Peaks::block_size], std::back_inserter(calls),
                       [&](const Call* call) { return call->peaks.has(link); });
}

void Bookings::book(Request& request, bool may_sleep, std::vector<Request*>& woken) {
  const Peaks& peaks = request.call->peaks;
  request.state = Request::State::asleep;
  const bool overbooked = peaks.add_to(words_.data(), 1, 1);
  if (overbooked || !may_sleep) wake(request, woken);
  if (overbooked) peaks.for_each_disturbed(words_.data(), [&](LinkId link) { wake_sleepers(link, woken); });
}

void Bookings::unbook(const Request& request) {
  request.call->peaks.add_to(words_.data(), -1, request.state == Request::State::asleep ? -1 : 0);
}

void Bookings::wake(Request& request, std::vector<Request*>& woken) {
  request.call->peaks.add_to(words_.data(), 0, -1);
  request.state = Request::State::awake;
  woken.push_back(&request);
}

void Bookings::book_queue(LinkId link, std::vector<Request*>& woken) {
  words_[link.value] += Booked::full;
  wake_sleepers(link, woken);
}

void Bookings::wake_sleepers(LinkId link, std::vector<Request*>& woken) {
  const auto& calls = calls_[link.value / Peaks::block_size];
  for (auto call = calls.rbegin(); Booked::disturbs(words_[link.value]); ++call) {
    CLOSIM_ASSERT(call != calls.rend());
    for (Request* const request : (*call)->running) {
      if (request->state == Request::State::asleep && (*call)->peaks.has(link)) wake(*request, woken);
    }
  }
}

}  // namespace closim::flow
