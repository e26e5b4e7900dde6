#include "topology/import/link_speeds.hpp"

#include "base/line_scanner.hpp"

namespace closim::inline imports {
namespace {

struct Generation {
  std::string_view name;
  std::int64_t lane_mbps;
  std::string_view signaled;  // a lane's rate in Gb/s, as iblinkinfo gives it
  std::string_view nominal;   // and as ibdiagnet does
};
// Up to QDR, a lane signals in 8b/10b code, and from FDR on in 64b/66b.
constexpr std::array<Generation, 9> generations = {{{"SDR", 2'000, "2.5", "2.5"},
                                                    {"DDR", 4'000, "5.0", "5"},
                                                    {"QDR", 8'000, "10.0", "10"},
                                                    {"FDR10", 10'000, "FDR10", "FDR10"},
                                                    {"FDR", 13'636, "14.0625", "14"},
                                                    {"EDR", 25'000, "25.78125", "25"},
                                                    {"HDR", 50'000, "53.125", "50"},
                                                    {"NDR", 100'000, "106.25", "100"},
                                                    {"XDR", 200'000, "212.5", "200"}}};
// The usual width comes first, so that it names a speed that several could.
constexpr std::array<std::int64_t, 5> widths = {4, 2, 1, 8, 12};

BitRate rate_of(std::int64_t width, const Generation& generation) {
  return BitRate{width * generation.lane_mbps * 1'000'000};
}

}  // namespace

std::optional<BitRate> parse_link_speed(std::string_view text) {
  LineScanner scanner(text, {});
  scanner.next_line();
  const auto width = scanner.take_number();
  if (!width || !(scanner.take("x") || scanner.take("X"))) return std::nullopt;
  return link_speed(*width, scanner.take_word());
}

std::optional<BitRate> link_speed(std::uint64_t lanes, std::string_view lane_rate) {
  if (lanes == 0 || lanes > 12) return std::nullopt;
  for (const Generation& generation : generations) {
    if (lane_rate == generation.name || lane_rate == generation.signaled || lane_rate == generation.nominal)
      return rate_of(static_cast<std::int64_t>(lanes), generation);
  }
  return std::nullopt;
}

std::string link_speed_name(BitRate speed) {
  std::string name;
  double least_error = INFINITY;
  for (const std::int64_t width : widths) {
    for (const Generation& generation : generations) {
      const double error = std::abs(std::log(rate_of(width, generation) / speed));
      if (error >= least_error) continue;
      least_error = error;
      name = fmt::format("{}x{}", width, generation.name);
    }
  }
  return name;
}

}  // namespace closim::inline imports
