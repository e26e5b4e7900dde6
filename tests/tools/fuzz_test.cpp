
#include "base/hash.hpp"
#include "support/catch.hpp"
#include "tools/fuzz/targets.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

using namespace fuzz;

namespace {

constexpr int mutations_of_each = 300;

std::string mutate(std::string text, Random& random) {
  const std::vector<std::string> extremes = {
      "0",  "-1", "4294967296", "18446744073709551615", "1e308", "nan", "[", "{}", "\"", "\n", "\xFF",
      "*a", ""};
  for (std::uint32_t edits = 1 + random.below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random.below(static_cast<std::uint32_t>(text.size()));
    const std::size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
    const std::string& extreme = extremes[random.below(static_cast<std::uint32_t>(extremes.size()))];
    switch (random.below(6)) {
      case 0: text[at] = static_cast<char>(random.below(256)); break;
      case 1: text.erase(at, 1 + random.below(40)); break;
      case 2:
        text.insert(at, text.substr(random.below(static_cast<std::uint32_t>(text.size())), random.below(80)));
        break;
      case 3: text.resize(at); break;
      default: text.replace(digit, text.find_first_not_of("0123456789", digit) - digit, extreme);
    }
  }
  return text;
}

TEST_CASE("every parser accepts its sample, and gives a result or an input error for damaged ones") {
  for (const FuzzTarget& target : fuzz_targets()) {
    CAPTURE(target.sample);
    const std::string sample =
        file_bytes(TEST_DATA "/../../tools/fuzz/samples/" + std::string(target.sample));
    CHECK(feed(target, sample));
    Random random(1);
    for (int i = 0; i < mutations_of_each; ++i) {
      const std::string input = mutate(sample, random);
      CAPTURE(input);
      CHECK_NOTHROW(feed(target, input));
    }
  }
}

}  // namespace

}  // namespace closim::tests
