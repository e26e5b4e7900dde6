#include "sim/compare/compared_result.hpp"
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include "base/format.hpp"
#include "sim/study/seed_spread.hpp"

namespace closim::inline compare {
namespace {

// A field that is missing, or of another type.
struct BadField : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `path` is dotted, as in fabric.gpus. A field that is absent is null.
const Json& field_at(const Json& json, std::string path) {
  static const Json absent;
  std::ranges::replace(path, '.', '/');
  const Json::json_pointer pointer('/' + path);
  return json.contains(pointer) ? json[pointer] : absent;
}

double number_at(const Json& json, const std::string& path) {
  const Json& field = field_at(json, path);
  if (!field.is_number() || std::abs(field.get<double>()) > 1e24) throw BadField(path);
  return field;
}

std::uint32_t count_at(const Json& json, const std::string& path) {
  return static_cast<std::uint32_t>(std::clamp(number_at(json, path), 0.0, 4e9));
}

// A catalog part is its name, or a mapping with a `base`.
std::string text_at(const Json& json, const std::string& path) {
  const Json& field = field_at(json, path);
  if (field.is_object()) return field.contains("base") ? text_at(field, "base") : "its own";
  return field.is_string() ? field.get<std::string>() : field.is_null() ? "" : json_text(field, -1);
}

// "compute_s" gives "compute".
void add_seconds(const Json& json, const std::string& path, double factor, Breakdown& parts) {
  const std::size_t first = path.rfind('.') + 1;
  parts.add(path.substr(first, path.size() - first - 2), factor * number_at(json, path));
}

std::string layout_of_job(const Json& training) {
  std::vector<std::string> parts;
  for (const std::string key : {"tp", "cp", "pp", "ep", "dp"}) {
    if (const std::string size = text_at(training, key); !size.empty() && size != "1" && size != "auto")
      parts.push_back(fmt::format("{} {}", key, size));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void Breakdown::add(const std::string& name, double amount) {
  const auto found = std::ranges::find(*this, name, &value_type::first);
  (found == end() ? emplace_back(name, 0) : *found).second += amount;
}

double Breakdown::amount_of(const std::string& name) const {
  const auto found = std::ranges::find(*this, name, &value_type::first);
  return found == end() ? 0 : found->second;
}

double Breakdown::total() const {
  return std::accumulate(begin(), end(), 0.0,
                         [](double sum, const value_type& part) { return sum + part.second; });
}

ComparedResult::ComparedResult(std::string label, Json result, const EconomicsSpec& prices,
                               const Location& where)
    : name(std::move(label)), json(std::make_shared<const Json>(std::move(result))) {
  try {
    read_fabric();
    healthy =
        price_cluster(prices, count_at(*json, "fabric.gpus"), bill.usd(), measures[Measure::power].total());
    measures[Measure::total_cost] = {
        {{"gpus", healthy.gpus_usd}, {"network", healthy.fabric_usd}, {"electricity", healthy.energy_usd}}};
    read_jobs();
    if (json->contains("goodput")) read_goodput();
  } catch (const BadField& field) {
    throw InputError(
        where,
        fmt::format(
            "this result has no number '{}'; give a scenario, or the JSON of closim run, size or goodput",
            field.what()));
  }
  obstacle = text_at(*json, "cannot_run.0");
}

void ComparedResult::read_fabric() {
  const std::uint32_t gpus = count_at(*json, "fabric.gpus");
  const std::uint32_t tiers = count_at(*json, "fabric.tiers");
  description = {{"GPUs", format_count(gpus)},
                 {"Switch", text_at(*json, "scenario.fabric.switch")},
                 {"Tiers", std::to_string(tiers)},
                 {"Planes", text_at(*json, "fabric.planes")},
                 {"Switches", format_count(count_at(*json, "fabric.switches"))},
                 {"Cables", format_count(count_at(*json, "fabric.cables"))},
                 {"Transport", text_at(*json, "scenario.network.transport")},
                 {"Routing", text_at(*json, "routing.used")}};
  hashes_flows = closim::hashes_flows(text_at(*json, "routing.used"), tiers);
  measures[Measure::network_cost];
  measures[Measure::power].add("hosts", number_at(*json, "fabric.host_power_w"));
  for (const Json& row : field_at(*json, "fabric.bill")) {
    const BillLine& line = bill.lines.emplace_back(
        BillLine{text_at(row, "network"), text_at(row, "kind"), text_at(row, "item"), count_at(row, "count"),
                 number_at(row, "cost_usd"), number_at(row, "power_w")});
    measures[Measure::network_cost].add(line.kind, line.usd);
    measures[Measure::power].add(line.kind, line.watts);
  }
}

void ComparedResult::read_jobs() {
  jobs = paces_in(*json);
  const Json& listed = field_at(*json, "jobs");
  for (const Json& job : listed) {
    if (!job.contains("tokens_per_s")) continue;
    healthy.tokens_per_s += number_at(job, "tokens_per_s");
    if (parameters == 0 && job.contains("parameters")) parameters = number_at(job, "parameters");
  }
  const auto first =
      std::find_if(listed.begin(), listed.end(), [](const Json& job) { return !job.contains("background"); });
  if (first == listed.end()) return;
  const Json& job = *first;
  trains = job.contains("step_time_s");
  const double steps = trains ? number_at(job, "time_s") / number_at(job, "step_time_s") : 1;
  Breakdown lost;
  for (const std::string_view cause : {"capacity", "collisions", "placement", "faults", "queues"}) {
    if (job.contains("diagnosis")) add_seconds(job, fmt::format("diagnosis.{}_s", cause), 1 / steps, lost);
  }
  if (job.contains("slow_gpus") && job.contains("diagnosis"))
    add_seconds(job, "diagnosis.stragglers_s", 1 / steps, lost);
  if (!lost.empty()) measures[Measure::lost_time] = lost;
  Breakdown& time = measures[Measure::time];
  if (!trains) {
    const double uncontended_s = number_at(job, "uncontended_time_s");
    time = {{{"uncontended", uncontended_s}, {"contention", number_at(job, "time_s") - uncontended_s}}};
    return;
  }
  for (const std::string part : {"compute_s", "bubble_s", "exposed.tensor_s", "exposed.context_s",
                                 "exposed.pipeline_s", "exposed.data_s", "exposed.expert_s"})
    add_seconds(job, part, 1, time);
  if (job.contains("slow_gpus")) add_seconds(job, "straggler_s", 1, time);
  const std::string training = fmt::format("scenario.jobs.{}.training", std::distance(listed.begin(), first));
  description.emplace_back("Layout", layout_of_job(field_at(*json, training)));
  description.emplace_back("Schedule", text_at(*json, training + ".schedule"));
}

void ComparedResult::read_goodput() {
  if (!field_at(*json, "goodput.added_hosts").is_null())
    added_hosts = std::min(count_at(*json, "goodput.added_hosts"), std::uint32_t{1} << 20U);
  Breakdown& parts = measures[Measure::goodput];
  parts.add("duration", 1);
  for (const std::string_view use : std::span(time_use_names).subspan(1))
    add_seconds(*json, fmt::format("goodput.lost.{}_s", use), -1 / number_at(*json, "goodput.duration_s"),
                parts);
  const double seeds =
      static_cast<double>(std::max<std::size_t>(field_at(*json, "goodput.ratios").size(), 1));
  if (parts.total() > 0)
    goodput_error = number_at(*json, "goodput.ratio_deviation") / std::sqrt(seeds) / parts.total();
  tokens_per_s_after_failures = number_at(*json, "goodput.tokens") / number_at(*json, "goodput.duration_s");
}

Economics ComparedResult::economics(bool with_failures) const {
  Economics economics = healthy;
  if (with_failures) economics.tokens_per_s = tokens_per_s_after_failures;
  return economics;
}

}  // namespace closim::inline compare
