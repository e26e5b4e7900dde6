// Seeded property tests. RapidCheck draws the numbers, and shrinks a failure to a small case.
#pragma once

#include <cstdint>
#include <functional>

namespace closim::tests {

// Inside a property: a number from `least` to `most`.
std::uint32_t draw(std::uint32_t least, std::uint32_t most);
// Inside a property: fails it, or gives up on a case that does not apply.
void expect(bool condition, const char* what);
[[noreturn]] void discard();

void check_property(int cases, const std::function<void()>& property);

}  // namespace closim::tests

#define EXPECT(...) ::closim::tests::expect((__VA_ARGS__), #__VA_ARGS__)
