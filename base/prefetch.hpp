// Loops that read memory at random. Each read may take as long as hundreds of instructions, so they overlap.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

// Calls visit(item) for each item in order, and fetches address_of(item) some items ahead.
template <class Items, class AddressOf, class Visit>
void for_each_fetching(Items& items, const AddressOf& address_of, const Visit& visit) {
  constexpr std::size_t ahead = 16;
  const std::size_t count = items.size();
  for (std::size_t i = 0; i < std::min(ahead, count); ++i) __builtin_prefetch(address_of(items[i]));
  for (std::size_t i = 0; i < count; ++i) {
    if (i + ahead < count) __builtin_prefetch(address_of(items[i + ahead]));
    visit(items[i]);
  }
}

}  // namespace closim::inline base
