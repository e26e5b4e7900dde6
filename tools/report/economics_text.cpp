// The cost of a cluster and of a token, in words and JSON.
#include "base/format.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline report {
namespace {

// No estimate of a price is off by more.
constexpr double largest_factor_told = 10;

std::string price_change(const PriceMargin& margin) {
  constexpr std::array<std::string_view, price_names.size()> subjects = {"its own network", "every network",
                                                                         "GPUs", "electricity"};
  const std::string_view subject = subjects.at(static_cast<std::size_t>(margin.price));
  if (margin.factor >= 2) return fmt::format("{} cost {:.1f} times as much", subject, margin.factor);
  return fmt::format("{} cost {} {}", subject, format_percent(std::abs(margin.factor - 1)),
                     margin.factor > 1 ? "more" : "less");
}

}  // namespace

std::string worst_job_cell(std::span<const JobPace> jobs) {
  return jobs.size() > 1 ? fmt::format("{:.2f}x {}", worst_of(jobs).slowdown, shortened(worst_of(jobs).name))
                         : "";
}

std::string format_token_cost(double usd) {
  if (usd >= 1000) return format_dollars(usd);
  if (usd >= 1e-3 || usd <= 0) return fmt::format("${:#.4g}", usd);
  return fmt::format("${:.{}f}", usd, 1 - static_cast<int>(std::floor(std::log10(usd))));
}

std::string token_cost_cell(const Economics& economics) {
  const std::optional<double> usd = economics.usd_per_million_tokens();
  return usd ? format_token_cost(*usd) : "";
}

std::string economics_summary(const Economics& economics) {
  const std::optional<double> token = economics.usd_per_million_tokens();
  return fmt::format(
      "{}Over {:g} years the cluster costs {}: {} for GPUs, {} for the network and {} for electricity.",
      token ? fmt::format("A million tokens cost {}. ", format_token_cost(*token)) : "", economics.years,
      format_dollars(economics.total_usd()), format_percent(economics.share(economics.gpus_usd)),
      format_percent(economics.share(economics.fabric_usd)),
      format_percent(economics.share(economics.energy_usd)));
}

std::string price_margins_text(const TokenRanking& ranking,
                               const std::function<std::string(std::size_t)>& label) {
  if (ranking.order.size() < 2) return {};
  std::vector<std::pair<std::size_t, std::vector<std::string>>> by_rival;
  std::size_t told = 0;
  for (const PriceMargin& margin : ranking.margins) {
    if (std::max(margin.factor, 1 / margin.factor) >= largest_factor_told) continue;
    auto entry = std::ranges::find(by_rival, margin.rival, &decltype(by_rival)::value_type::first);
    if (entry == by_rival.end()) entry = by_rival.insert(entry, {margin.rival, {}});
    entry->second.push_back(price_change(margin));
    ++told;
  }
  std::string text;
  if (ranking.unfair)
    text = fmt::format("That passes over {}, where tokens cost less because another job suffers. ",
                       label(*ranking.unfair));
  for (const auto& [rival, changes] : by_rival)
    text += fmt::format("It would lose to {} if {}. ", label(rival), prose_list(changes));
  if (told < price_names.size())
    text +=
        fmt::format("No {}price changes the winner by moving less than tenfold.", told > 0 ? "other " : "");
  return std::string(trim(text));
}

Json price_margins_json(const TokenRanking& ranking) {
  Json margins = Json::array();
  for (const PriceMargin& margin : ranking.margins)
    margins.push_back({{"price", price_names.at(static_cast<std::size_t>(margin.price))},
                       {"factor", margin.factor},
                       {"rival", margin.rival}});
  return margins;
}

}  // namespace closim::inline report
