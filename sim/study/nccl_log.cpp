#include "sim/study/nccl_log.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "base/input_file.hpp"
#include "base/line_scanner.hpp"

namespace closim {
namespace {

// Two decimals of a bandwidth this large fix the ratio to 0.1%.
constexpr double least_telling_bandwidth = 10;

std::optional<double> number_in(std::string_view word) {
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc() && end == word.data() + word.size() && std::isfinite(number)
             ? std::optional(number)
             : std::nullopt;
}

struct Test {
  std::string name;
  NcclLog log;
  std::set<std::string_view> ranks;
  std::set<std::string_view> hosts;
  double fastest = least_telling_bandwidth;
};

// A row is a size, a count and a type, perhaps after a launcher's prefix. The columns before the time differ
// between versions, but the time is the one that the bandwidth after it follows from.
bool read_row(const Names& words, const LineScanner& in, Test& test) {
  const auto is_type = [](std::string_view word) {
    return word.starts_with("float") || word.starts_with("int") || word.starts_with("uint") ||
           word.starts_with("f8") || word == "half" || word == "double" || word == "bfloat16";
  };
  const auto type = std::ranges::find_if(words, is_type);
  if (type == words.end() || type - words.begin() < 2 || !number_in(type[-1])) return false;
  const std::optional<double> size = number_in(type[-2].substr(type[-2].rfind(':') + 1));
  if (!size || *size < 0 || *size > 0x1p53) return false;
  for (auto word = type + 1; words.end() - word >= 3; ++word) {
    const std::optional<double> time = number_in(word[0]);
    const std::optional<double> algbw = number_in(word[1]);
    const std::optional<double> busbw = number_in(word[2]);
    if (!time || !algbw || !busbw || *time <= 0 ||
        std::abs(*size / *time / 1e3 - *algbw) > 0.011 + 0.02 * *algbw)
      continue;
    if (*size > 0)
      test.log.rows.push_back(
          {Bytes{std::llround(*size)}, std::max(Time::from_seconds(*time / 1e6), Time{1})});
    if (*algbw > test.fastest) test.log.bus_factor = *busbw / (test.fastest = *algbw);
    return true;
  }
  in.fail("this row has no time that fits its size and bandwidth, so it may be cut short; mend or remove it");
}

std::vector<Test> read_tests(LineScanner& in) {
  std::vector<Test> tests(1);
  while (in.next_line()) {
    Names words;
    while (!in.rest().empty()) words.push_back(in.take_word());
    const auto after = [&](std::string_view key) {
      const auto found = std::ranges::find(words, key);
      return words.end() - found > 1 ? found[1] : std::string_view();
    };
    const std::string_view name = after("starting:");
    if ((!name.empty() || !after("nThread").empty() || !after("redop").empty()) &&
        !tests.back().log.rows.empty())
      tests.emplace_back();
    Test& test = tests.back();
    if (!name.empty()) test.name = name.substr(0, name.find("_perf"));
    if (read_row(words, in, test) || after("Rank").empty() || after("Pid").empty()) continue;
    test.ranks.insert(after("Rank"));
    test.hosts.insert(after("on"));
  }
  std::erase_if(tests, [](const Test& test) { return test.log.rows.empty(); });
  return tests;
}

}  // namespace

NcclLog read_nccl_log(const std::filesystem::path& path, const Location& named_at, CollectiveOp op) {
  const std::string text = read_text_file(path, named_at);
  LineScanner in(text, path.string());
  std::vector<Test> tests = read_tests(in);
  const Location start{path.string(), 1, 1};
  if (tests.empty())
    throw InputError(
        start,
        "there are no result rows here; give the output of an nccl-tests program such as all_reduce_perf");
  if (tests.size() > 1 && tests[0].name.empty())
    throw InputError(start,
                     "the log holds several tests and does not name them; keep only the one to compare");
  const auto test = std::ranges::find_if(tests, [op](const Test& candidate) {
    return candidate.name.empty() || find_name(candidate.name, {name_of(op)});
  });
  if (test == tests.end())
    throw InputError(
        start, fmt::format("the log has no {} test; ask for {}", name_of(op), prose_list(names_of(tests))));
  test->log.ranks = size32(test->ranks);
  test->log.hosts = size32(test->hosts);
  return test->log;
}

}  // namespace closim
