#include "sim/flow/link_bookings.hpp"

#include <algorithm>

namespace closim::flow {

void Peaks::add_flow(std::span<const Use> uses, double line_rate,
                     const IdVector<LinkId, double>& capacities) {
  for (const Use& use : uses) {
    const double share = std::min(use.weight * line_rate / capacities[use.link], 1.0);
    list.push_back({use.link, static_cast<std::uint32_t>(share * Peak::full)});
  }
}

void Peaks::merge() {
  std::ranges::sort(list, {}, &Peak::link);
  std::size_t kept = 0;
  for (const Peak& peak : list) {
    if (kept > 0 && list[kept - 1].link == peak.link) {
      list[kept - 1].share += std::min(peak.share, Peak::full - list[kept - 1].share);
    } else {
      list[kept++] = peak;
    }
  }
  list.resize(kept);
}

template <class Visit>
void LinkBookings::for_each_link(const Peaks& peaks, const Visit& visit) {
  for_each_fetching(
      peaks.list, [this](const Peak& peak) { return &booked_[peak.link]; },
      [&](const Peak& peak) { visit(peak, booked_[peak.link]); });
}

void LinkBookings::add(Booking& booking, std::vector<Booking*>& disturbed) {
  Peaks& peaks = *booking.peaks;
  bool fits = true;
  for_each_link(peaks, [&](const Peak& peak, Booked& link) {
    link.shares += peak.share;
    fits = fits && link.shares <= Peak::full;
    if (link.watched > 0 && link.shares > Peak::full) disturb_users(peak.link, disturbed);
  });
  if (!booking.watched) return;
  if (!fits) {
    booking.watched = false;
    return disturbed.push_back(&booking);
  }
  peaks.watched.push_back(&booking);
  for (const Peak& peak : peaks.list) ++booked_[peak.link].watched;
  if (std::exchange(peaks.indexed, true)) return;
  for (const Peak& peak : peaks.list) last_user_[peak.link] = users_.add({&peaks, last_user_[peak.link]});
}

void LinkBookings::remove(Booking& booking) {
  if (booking.peaks == nullptr) return;
  for_each_link(*booking.peaks, [](const Peak& peak, Booked& link) { link.shares -= peak.share; });
  if (booking.watched) stop_watching(booking);
  booking.peaks = nullptr;
}

void LinkBookings::disturb_users(LinkId link, std::vector<Booking*>& disturbed) {
  for (UserId user = last_user_[link]; booked_[link].watched > 0; user = users_[user].earlier) {
    for (const Peaks& peaks = *users_[user].peaks; !peaks.watched.empty();)
      stop_watching(*disturbed.emplace_back(peaks.watched.back()));
  }
}

void LinkBookings::stop_watching(Booking& booking) {
  Peaks& peaks = *booking.peaks;
  for (const Peak& peak : peaks.list) --booked_[peak.link].watched;
  peaks.watched.erase(std::ranges::find(peaks.watched, &booking));
  booking.watched = false;
}

}  // namespace closim::flow
