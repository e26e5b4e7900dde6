// The figures of one result, read from its JSON, so that a stored result need not run again.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/study/outcome.hpp"

namespace closim::inline compare {

// The named parts of one figure, which add up to it.
struct Breakdown : std::vector<std::pair<std::string, double>> {
  void add(const std::string& name, double amount);
  [[nodiscard]] double total() const;
  [[nodiscard]] double amount_of(const std::string& name) const;  // 0 if there is none
};

// What a comparison sets side by side.
enum class Measure : std::uint8_t { network_cost, total_cost, power, time, lost_time, goodput, token_cost };
constexpr std::array<std::string_view, 7> measure_names = {
    "network_cost_usd", "total_usd", "power_w", "time_s", "lost_s", "goodput", "usd_per_million_tokens"};

struct ComparedResult : Outcome {
  // `prices` take the place of the result's own. Throws an InputError at `where` if the JSON is no result of
  // run, size or goodput.
  ComparedResult(std::string label, Json result, const EconomicsSpec& prices, const Location& where);

  [[nodiscard]] bool has(Measure measure) const { return measures.contains(measure); }

  std::string name;
  std::shared_ptr<const Json> json;
  std::vector<std::pair<std::string, std::string>> description;  // such as {"Planes", "8"}
  Bill bill;
  std::map<Measure, Breakdown> measures;  // those that it has, but the cost of a token
  Economics healthy;                      // without failures
  double tokens_per_s_after_failures = 0;
  double goodput_error = 0;       // the standard error over its seeds, as a share of it
  double parameters = 0;          // of the model that its first training job trains
  std::uint32_t added_hosts = 0;  // for spares
  bool trains = false;            // its time is a step's

 private:
  void read_fabric(const Result& result);
  void read_jobs(const Result& result);
  void read_goodput(const Goodput& stored);
};

}  // namespace closim::inline compare
