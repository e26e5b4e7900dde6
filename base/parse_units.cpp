#include "base/parse_units.hpp"

#include <cctype>
#include <charconv>
#include <ctime>

#include "base/ids.hpp"
#include "base/text.hpp"

namespace closim::inline base {
namespace {

// Doubles hold every whole number up to here.
constexpr double largest_whole = 0x1p53;

struct Amount {
  double number = 0;
  std::string_view unit;
};

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

// Commas may only group thousands: "1,5" could mean 1.5 or 15.
bool commas_group_thousands(std::string_view digits) {
  const Names groups = split(digits.substr(0, digits.find('.')), ',');
  if (groups.size() == 1) return digits.find(',') == std::string_view::npos;
  return !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(), [](std::string_view g) { return g.size() == 3; }) &&
         digits.find(',', digits.find('.')) == std::string_view::npos;
}

// Spreadsheets in many languages put a no-break space between thousands.
std::size_t end_of_digits(std::string_view text) {
  std::size_t end = std::min(text.find_first_not_of("0123456789.,_"), text.size());
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    while (end > 0 && text.substr(end).starts_with(space)) {
      const std::string_view group = text.substr(end + space.size());
      if (std::min(group.find_first_not_of("0123456789"), group.size()) != 3) break;
      end = std::min(text.find_first_not_of("0123456789.", end + space.size()), text.size());
    }
  }
  return end;
}

std::optional<Amount> split_amount(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::size_t end = end_of_digits(text);
  if (!commas_group_thousands(text.substr(0, end))) return std::nullopt;
  if (end + 1 < text.size() && (text[end] == 'e' || text[end] == 'E')) {
    const std::size_t exponent = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
    if (exponent < text.size() && is_digit(text[exponent])) {
      end = std::min(text.find_first_not_of("0123456789", exponent), text.size());
    }
  }
  std::string digits(text.substr(0, end));
  std::erase_if(digits, [](unsigned char c) { return c == ',' || c == '_' || c >= 0x80; });
  Amount amount{.unit = trim(text.substr(end))};
  const char* const last = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), last, amount.number);
  if (error != std::errc{} || stop != last) return std::nullopt;
  return amount;
}

[[noreturn]] void refuse(std::string_view text, const Location& where, std::string_view problem) {
  throw InputError(where, fmt::format("{} {}", quote(text), problem));
}

Amount amount_of(std::string_view text, const Location& where, std::string_view expected) {
  const std::optional<Amount> amount = split_amount(text);
  if (!amount) refuse(text, where, trim(text).starts_with('-') ? "is negative; write 0 or more" : expected);
  return *amount;
}

// Takes a leading k, M, G, T or P off the unit and returns its power: 1 for k, 0 for none.
int take_prefix(std::string_view& unit) {
  const std::size_t index =
      unit.empty() ? std::string_view::npos : std::string_view("kmgtp").find(lowercase(unit.substr(0, 1)));
  if (index == std::string_view::npos) return 0;
  unit.remove_prefix(1);
  return static_cast<int>(index) + 1;
}

bool is_one_of(std::string_view unit, const Names& spellings) {
  return std::ranges::find(spellings, unit) != spellings.end();
}

std::int64_t nearest_whole(double number, std::string_view text, const Location& where) {
  if (number > largest_whole) refuse(text, where, "is too large; check its unit");
  return std::llround(number);
}

void refuse_dotted_thousands(std::string_view text, const Location& where) {
  if (trim(text).ends_with(".000"))
    refuse(text, where, "could be thousands or a decimal; write it without the point");
}

bool is_whole(double number) { return std::abs(number - std::round(number)) <= number * 1e-15; }

// Errors offer the `usual` units and the `examples`.
double picoseconds_of(std::string_view text, const Location& where, const Names& usual,
                      std::string_view examples) {
  static const std::vector<std::pair<double, Names>> units = {
      {1, {"ps"}},
      {1e3, {"ns"}},
      {1e6, {"us", "\u00b5s", "\u03bcs"}},
      {1e9, {"ms"}},
      {1e12, {"s", "sec", "second", "seconds"}},
      {60e12, {"min", "mins", "minute", "minutes"}},
      {3600e12, {"h", "hr", "hrs", "hour", "hours"}},
      {Duration::day_s * 1e12, {"d", "day", "days"}},
      {Duration::year_s * 1e12, {"y", "yr", "year", "years"}}};
  const std::string expected = fmt::format("is not a time; write one like {}", examples);
  const Amount amount = amount_of(text, where, expected);
  if (amount.unit.empty() && amount.number == 0) return 0;
  if (amount.unit.empty()) {
    std::vector<std::string> spelled;
    for (const std::string_view unit : usual) spelled.push_back(fmt::format("{}{}", amount.number, unit));
    refuse(text, where, "has no unit; write " + prose_list(spelled));
  }
  for (const auto& [picoseconds, spellings] : units) {
    if (find_name(amount.unit, spellings)) return amount.number * picoseconds;
  }
  refuse(text, where, expected);
}

// Slurm's [DAYS-]HOURS:MINUTES:SECONDS.
std::optional<double> seconds_on_clock(std::string_view text) {
  const std::size_t dash = text.find('-');
  Names fields = split(dash == std::string_view::npos ? text : text.substr(dash + 1), ':');
  if (fields.size() != 3) return std::nullopt;
  fields.push_back(dash == std::string_view::npos ? "0" : text.substr(0, dash));
  constexpr std::array<double, 4> units = {3600, 60, 1, Duration::day_s};
  double seconds = 0;
  for (std::size_t i = 0; i < units.size(); ++i) {
    const std::optional<Amount> amount = split_amount(fields[i]);
    if (!amount || !amount->unit.empty()) return std::nullopt;
    seconds += amount->number * units.at(i);
  }
  return seconds;
}

Time within_a_run(double picoseconds, std::string_view text, const Location& where) {
  const Time time = Time::rounded(picoseconds);
  if (time > Time::horizon()) refuse(text, where, "is past the 23 days that a run can last; check its unit");
  return time;
}

}  // namespace

double parse_number(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not a number; write one like 2 or 0.5, with a decimal point";
  const Amount amount = amount_of(text, where, expected);
  if (!amount.unit.empty() || text.find(',') != std::string_view::npos) refuse(text, where, expected);
  return amount.number;
}

std::uint64_t parse_count(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not a whole number; write one like 128 or 100k";
  const Amount amount = amount_of(text, where, expected);
  if (!is_one_of(amount.unit, {"", "k", "K", "M"})) refuse(text, where, expected);
  std::string_view unit = amount.unit;
  const double count = amount.number * std::pow(1000, take_prefix(unit));
  if (!is_whole(count)) refuse(text, where, expected);
  refuse_dotted_thousands(text, where);
  return static_cast<std::uint64_t>(nearest_whole(count, text, where));
}

double parse_share(std::string_view text, const Location& where) {
  const std::string_view share = trim(text);
  return share.ends_with('%') ? parse_number(share.substr(0, share.size() - 1), where) / 100
                              : parse_number(text, where);
}

double parse_ratio(std::string_view text, const Location& where) {
  const Names sides = split(text, ':');
  if (sides.size() > 2) refuse(text, where, "is not a ratio; write one like 3, 1.5 or \"3:1\"");
  const double down = parse_number(sides[0], where);
  const double up = sides.size() == 2 ? parse_number(sides[1], where) : 1;
  if (down == 0 || up == 0) refuse(text, where, "has a zero in it; write 1 for a non-blocking tier");
  // YAML 1.1 reads 3:1 in base 60. No real tier is oversubscribed 61 times, so 181 probably was 3:1.
  if (sides.size() == 1 && down > 60 && is_whole(down) && std::fmod(down, 60) != 0) {
    const std::string meant = fmt::format("{}:{}", std::floor(down / 60), std::fmod(down, 60));
    refuse(text, where,
           fmt::format("is what a YAML 1.1 tool makes of {0}, read in base 60; write \"{0}\" in quotes, or "
                       "\"{1}:1\" if you mean it",
                       meant, down));
  }
  return down / up;
}

BitRate parse_rate(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not a rate; write one like 400G, 400Gbps, 400 Gb/s or 50GB/s";
  const Amount amount = amount_of(text, where, expected);
  if (amount.unit.empty()) {
    refuse(text, where, fmt::format("has no unit; write {0}G for {0} Gb/s", amount.number));
  }
  std::string_view unit = amount.unit;
  const double scale = std::pow(1000, take_prefix(unit));
  const bool bytes = is_one_of(unit, {"B/s", "Bps"});
  if (!bytes && !is_one_of(unit, {"", "b/s", "bps", "bit/s", "bE"})) refuse(text, where, expected);
  const BitRate rate{nearest_whole(amount.number * scale * (bytes ? 8 : 1), text, where)};
  if (rate == BitRate{}) refuse(text, where, "is zero; write a rate above 0, like 400G");
  return rate;
}

Bytes parse_size(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not a size; write one like 2MB, 1GiB or a whole number of bytes";
  const Amount amount = amount_of(text, where, expected);
  std::string_view unit = amount.unit;
  const int power = take_prefix(unit);
  if (power > 0 && unit.empty()) {
    const auto prefix = static_cast<char>(std::toupper(static_cast<unsigned char>(amount.unit[0])));
    refuse(text, where,
           fmt::format("could be decimal or binary; write {0}{1}B or {0}{1}iB", amount.number, prefix));
  }
  const bool binary = power > 0 && lowercase(unit) == "ib";
  // "Gb" would be gigabits, but an all-lowercase "gb" is taken as gigabytes.
  const bool decimal = is_one_of(unit, {"", "B"}) || (unit == "b" && amount.unit == lowercase(amount.unit));
  if (!binary && !decimal) refuse(text, where, expected);
  if (power == 0 && !is_whole(amount.number)) refuse(text, where, expected);
  refuse_dotted_thousands(text, where);
  return Bytes{nearest_whole(amount.number * std::pow(binary ? 1024 : 1000, power), text, where)};
}

Time parse_time(std::string_view text, const Location& where) {
  return within_a_run(picoseconds_of(text, where, {"ns", "us", "ms", "s"}, "130ns, 1.5us, 10ms or 2s"), text,
                      where);
}

Time parse_time(std::string_view text, const Location& where, Time unit) {
  const std::optional<Amount> amount = split_amount(text);
  return amount && amount->unit.empty() ? within_a_run(parse_number(text, where) * unit.real(), text, where)
                                        : parse_time(text, where);
}

Duration parse_duration(std::string_view text, const Location& where) {
  if (lowercase(trim(text)) == "never") return Duration::never();
  if (const std::optional<double> seconds = seconds_on_clock(trim(text)))
    return Duration::from_seconds(*seconds);
  // Beside hours and days, an m is a minute. In a run's times it is more likely a slip for ms.
  if (const std::optional<Amount> amount = split_amount(text); amount && amount->unit == "m")
    return Duration::from_seconds(amount->number * 60);
  return Duration::from_seconds(
      picoseconds_of(text, where, {"s", "min", "h", "d"}, "30s, 5min, 24h, 90d or 5y") / Time::per_second);
}

double parse_dollars(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not an amount of dollars; write one like 500k, 250M or 1.2B";
  const Amount amount = amount_of(trim(text).substr(trim(text).starts_with('$') ? 1 : 0), where, expected);
  const auto unit = find_name(amount.unit, {"", "k", "M", "B"});
  if (!unit) refuse(text, where, expected);
  refuse_dotted_thousands(text, where);
  return static_cast<double>(
      nearest_whole(amount.number * std::pow(1000, static_cast<int>(*unit)), text, where));
}

double parse_power(std::string_view text, const Location& where) {
  constexpr std::string_view expected = "is not a power; write one like 750kW or 2MW";
  const Amount amount = amount_of(text, where, expected);
  const auto unit = find_name(amount.unit, {"W", "kW", "MW", "GW"});
  if (!unit) refuse(text, where, expected);
  return static_cast<double>(
      nearest_whole(amount.number * std::pow(1000, static_cast<int>(*unit)), text, where));
}

std::vector<std::uint32_t> parse_indices(std::string_view text, std::uint32_t limit, const Location& where) {
  const bool is_all = lowercase(trim(text)) == "all";
  std::vector<bool> chosen(is_all ? limit : 0, true);
  for (const std::string_view range : is_all ? Names() : split(text, ',')) {
    const std::size_t dash = range.find('-');
    const std::uint64_t first = parse_count(range.substr(0, dash), where);
    const std::uint64_t last =
        dash == std::string_view::npos ? first : parse_count(range.substr(dash + 1), where);
    if (last >= limit || first > last)
      throw InputError(where, fmt::format("{} is not within 0-{}; count from 0, and write ranges like 0-3",
                                          quote(trim(range)), limit - 1));
    if (last >= chosen.size()) chosen.resize(last + 1);
    for (std::uint64_t index = first; index <= last; ++index) chosen[index] = true;
  }
  std::vector<std::uint32_t> indices;
  for (std::uint32_t index = 0; index < chosen.size(); ++index) {
    if (chosen[index]) indices.push_back(index);
  }
  return indices;
}

std::string format_indices(const std::vector<std::uint32_t>& rising) {
  std::string text;
  for_each_run(rising, std::identity(), [&](std::size_t first, std::size_t last) {
    text += fmt::format("{}{}", first > 0 ? "," : "", rising[first]);
    if (last > first) text += fmt::format("-{}", rising[last]);
  });
  return text;
}

std::optional<Duration> parse_date(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, 'T', ' ');
  double fraction_s = 0;
  if (const std::size_t point = text.find('.', text.find(':')); point != std::string::npos) {
    const std::size_t length = text.find_first_not_of("0123456789", point + 1) - point;
    fraction_s = std::strtod(text.substr(point, length).c_str(), nullptr);
    text.erase(point, length);
  }
  for (const char* const format : {"%F %T%z", "%F %T", "%F %R", "%F"}) {
    std::tm date{};
    const char* const rest = strptime(text.c_str(), format, &date);
    const std::int64_t zone_s = date.tm_gmtoff;
    if (rest != nullptr && *rest == '\0')
      return Duration::from_seconds(static_cast<double>(timegm(&date) - zone_s)) +
             Duration::from_seconds(fraction_s);
  }
  return std::nullopt;
}

}  // namespace closim::inline base
