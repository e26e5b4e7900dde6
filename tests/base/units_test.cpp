#include "base/format.hpp"
#include "base/parse_units.hpp"
#include "support/catch.hpp"

namespace closim::tests {
namespace {

TEST_CASE("a rate is the same in bits or in bytes") {
  for (const char* text : {"400G", "400Gbps", "400 Gb/s", "50GB/s", "0.4Tbps"}) {
    CHECK(parse_rate(text, {}).value == 400'000'000'000);
  }
  CHECK_THROWS_WITH(parse_rate("400", {"f", 3, 7}), has("f:3:7") && has("400G"));
}

TEST_CASE("ratios are read, and one that YAML 1.1 made a number is refused") {
  CHECK(parse_ratio("3:1", {}) == 3);
  CHECK(parse_ratio("3:2", {}) == 1.5);
  CHECK_THROWS_WITH(parse_ratio("181", {}), has("YAML 1.1") && has("3:1"));
}

TEST_CASE("sizes, times and counts are read with their units") {
  CHECK(parse_size("2MB", {}).value == 2'000'000);
  CHECK(parse_size("1GiB", {}).value == 1 << 30);
  CHECK(parse_size("12935233537", {}).value == 12'935'233'537);
  CHECK(parse_time("130ns", {}).value == 130'000);
  CHECK(parse_time("1.5us", {}).value == 1'500'000);
  CHECK(parse_time("0", {}).value == 0);
  for (const char* text : {"100k", "100_000", "100,000", "1e5"}) CHECK(parse_count(text, {}) == 100'000);
}

TEST_CASE("what is not a quantity is refused") {
  const std::string text = GENERATE("", "-1", "nan", "inf", "1e999", "3 apples", "1..2", "0x10");
  CAPTURE(text);
  CHECK_THROWS_AS(parse_size(text, {}), InputError);
  CHECK_THROWS_AS(parse_time(text, {}), InputError);
  CHECK_THROWS_AS(parse_rate(text, {}), InputError);
  CHECK_THROWS_AS(parse_count(text, {}), InputError);
}

TEST_CASE("quantities print as people read them") {
  CHECK(format_count(131072) == "131,072");
  CHECK(format_time(Time{21'474'836'480}) == "21.47 ms");
  CHECK(format_seconds_exactly(Time{21'474'836'481}) == "0.021474836481");
  CHECK(format_rate(4e11) == "400 Gb/s");
}

}  // namespace
}  // namespace closim::tests
