// Reads the columns of one result row of nccl-tests. It prints a row in pieces, so a launcher's tags and
// NCCL's debug lines may come between the row's size and its times.
// Source: src/common.cu and src/util.cu in github.com/NVIDIA/nccl-tests, from b188a15 to a0b82b2.
#include <cctype>
#include <charconv>

#include "sim/calibration/nccl_tests.hpp"

namespace closim::inline calibration {
namespace {

struct PrintedNumber {
  double value = 0;
  int decimals = 0;
  double last_digit = 1;  // what one unit of it is worth

  [[nodiscard]] double least() const { return std::max(value - last_digit, 0.0); }
  [[nodiscard]] double most() const { return value + last_digit; }
};

// A launcher's tag, such as [1,0]<stdout>:, may touch the number.
std::optional<PrintedNumber> printed_number(std::string_view word) {
  word.remove_prefix(word.rfind(':') + 1);
  PrintedNumber number;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number.value);
  if (error != std::errc() || end != word.data() + word.size() ||
      !(number.value >= 0 && number.value <= 0x1p53))
    return std::nullopt;
  const std::string_view digits = word.substr(0, word.find_first_of("eE"));
  if (const std::size_t point = digits.find('.'); point != std::string_view::npos)
    number.decimals = static_cast<int>(digits.size() - point - 1);
  const double exponent = digits.size() < word.size() && number.value > 0 ? std::log10(number.value) : 0;
  number.last_digit = std::pow(10, std::floor(exponent) - number.decimals);
  return number;
}

std::optional<std::int64_t> whole_number(std::string_view word) {
  const std::optional<PrintedNumber> number = printed_number(word);
  return number && number->decimals == 0 ? std::optional(std::llround(number->value)) : std::nullopt;
}

// Only one that fills its column has no decimals.
std::optional<PrintedNumber> printed_bandwidth(std::string_view word) {
  const std::optional<PrintedNumber> number = printed_number(word);
  return number && (number->decimals > 0 || number->value >= 10'000) ? number : std::nullopt;
}

BusRatio ratio_between(const PrintedNumber& busbw, double least_algbw, double most_algbw) {
  BusRatio ratio{busbw.least() / most_algbw};
  if (least_algbw > 0) ratio.most = busbw.most() / least_algbw;
  return ratio;
}

// `unit` is the time's, in seconds.
std::optional<RowTimes> times_in_unit(Bytes size, const PrintedNumber& time, double unit,
                                      const PrintedNumber& algbw, const PrintedNumber& busbw) {
  constexpr double tolerance = 1.02;
  const double gigabytes = size.real() / 1e9;
  const double least = gigabytes / (time.most() * unit);
  const double most = gigabytes / (std::max(time.least(), time.value / 2) * unit);
  const BusRatio printed = ratio_between(busbw, algbw.least(), algbw.most());
  const BusRatio by_time = ratio_between(busbw, least, most);
  const bool repeats_busbw = algbw.value == busbw.value;
  const bool agrees = algbw.least() <= most * tolerance && least <= algbw.most() * tolerance;
  // The factors run from 1/2 to 2, and are 0 for one rank.
  if (agrees ? !printed.overlaps({0.5, 2}) && busbw.value > 0 : !repeats_busbw || !by_time.overlaps({0.5, 1}))
    return std::nullopt;
  return RowTimes{std::max(Time::from_seconds(time.value * unit), Time{1}), agrees ? printed : by_time,
                  repeats_busbw ? by_time : printed};
}

std::optional<RowTimes> times_at(LineWords words, Bytes size, bool names_microseconds) {
  if (words.size() < 3) return std::nullopt;
  const std::optional<PrintedNumber> time = printed_number(words[0]);
  const std::optional<PrintedNumber> algbw = printed_bandwidth(words[1]);
  const std::optional<PrintedNumber> busbw = printed_bandwidth(words[2]);
  if (!time || !algbw || !busbw || time->value == 0) return std::nullopt;
  const std::optional<RowTimes> in_us = times_in_unit(size, *time, 1e-6, *algbw, *busbw);
  if (names_microseconds || time->decimals == 0) return in_us;
  // A small row fits both units. Milliseconds have three decimals, and microseconds at most two.
  const std::optional<RowTimes> in_ms = times_in_unit(size, *time, 1e-3, *algbw, *busbw);
  return in_ms && (time->decimals == 3 || !in_us) ? in_ms : in_us;
}

}  // namespace

std::optional<RowStart> find_row_start(LineWords words) {
  for (; words.size() >= 3 && !words[0].ends_with('#'); words = words.subspan(1)) {
    if (std::isalpha(static_cast<unsigned char>(words[2].front())) == 0) continue;
    const std::optional<std::int64_t> size = whole_number(words[0]);
    const std::optional<std::int64_t> count = whole_number(words[1]);
    if (size && count && *count <= *size)
      return RowStart{Bytes{*size}, words.size() > 3 && words[3] == "none", words.subspan(3)};
  }
  return std::nullopt;
}

std::optional<RowTimes> find_row_times(LineWords words, Bytes size, bool names_microseconds) {
  for (; !words.empty(); words = words.subspan(1)) {
    const std::optional<RowTimes> times = times_at(words, size, names_microseconds);
    // By chance, the root and the two columns after it may fit too.
    if (times) return times_at(words.subspan(1), size, names_microseconds).value_or(*times);
  }
  return std::nullopt;
}

}  // namespace closim::inline calibration
