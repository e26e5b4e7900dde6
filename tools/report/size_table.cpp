// A collective's sweep over sizes, as text and as JSON.
#include "tools/report/listings.hpp"

#include "tools/report/table.hpp"

namespace closim::inline report {
namespace {

std::string microseconds(Time time) { return fmt::format("{:.2f}", time.seconds() * 1e6); }

double busbw(const SizeTable& table, const SizeRow& row, Time time) {
  return row.algbw_gbyte_s(time) * bus_factor(table.op, table.ranks);
}

// As in nccl-tests, `count` is in floats, and is one rank's share if the collective divides the buffer.
std::string nccl_row(const SizeTable& table, const SizeRow& row) {
  using enum CollectiveOp;
  const CollectiveOp op = table.op;
  const bool whole = op == allreduce || op == broadcast || op == reduce || op == sendrecv;
  const bool rooted = op == broadcast || op == reduce || op == gather || op == scatter;
  const std::string half = fmt::format("{:>9}  {:6.2f}  {:6.2f}  {:>6}", microseconds(row.time),
                                       row.algbw_gbyte_s(row.time), busbw(table, row, row.time), "N/A");
  return fmt::format("{:12}  {:12}  {:>8}  {:>6}  {:6} {} {}\n", row.size.value,
                     row.size.value / 4 / (whole ? 1 : table.ranks), "float",
                     op == allreduce || op == reduce || op == reducescatter ? "sum" : "none", rooted ? 0 : -1,
                     half, half);
}

std::string nccl_text(const SizeTable& table) {
  const auto header = [](const Names& left, const Names& half) {
    const std::string right = fmt::format("{:>9}  {:>6}  {:>6}  {:>6}", half[0], half[1], half[2], half[3]);
    return fmt::format("#{:>11}  {:>12}  {:>8}  {:>6}  {:>6} {} {}\n", left[0], left[1], left[2], left[3],
                       left[4], right, right);
  };
  std::string text =
      fmt::format("#{:>76}{:>32}\n", "out-of-place", "in-place") +
      header({"size", "count", "type", "redop", "root"}, {"time", "algbw", "busbw", "#wrong"}) +
      header({"(B)", "(elements)", "", "", ""}, {"(us)", "(GB/s)", "(GB/s)", ""});
  double sum = 0;
  for (const SizeRow& row : table.rows) {
    text += nccl_row(table, row);
    sum += busbw(table, row, row.time);
  }
  text += fmt::format("# Avg bus bandwidth    : {:.4f}\n#\n", sum / size32(table.rows));
  const SizeRow* previous = nullptr;
  for (const SizeRow& row : table.rows) {
    if (previous == nullptr || row.algorithm != previous->algorithm || row.protocol != previous->protocol)
      text += fmt::format("# From {} B: algorithm {}, protocol {}\n", row.size.value, row.algorithm,
                          row.protocol);
    previous = &row;
  }
  return text;
}

std::string errors_text(const std::vector<SizeRow>& rows) {
  return fmt::format("median error in time {}; bus bandwidth at the largest size {:+.1f}%",
                     format_percent(median_error(time_errors(rows))), 100 * peak_error(rows));
}

std::string comparison_text(const SizeTable& table) {
  Table text("rrrrrrl", {{"size", "measured", "predicted", "error", "measured", "predicted", "algorithm"}});
  text.add({"(B)", "(us)", "(us)", "", "busbw", "busbw", "and protocol"});
  for (const SizeRow& row : table.rows) {
    text.add({std::to_string(row.size.value), microseconds(*row.measured), microseconds(row.time),
              fmt::format("{:+.1f}%", 100 * row.error()),
              fmt::format("{:.2f}", busbw(table, row, *row.measured)),
              fmt::format("{:.2f}", busbw(table, row, row.time)),
              fmt::format("{} {}", row.algorithm, row.protocol)});
  }
  return text.text() +
         (table.fitted ? "\n# Before the fit: " + errors_text(table.unfitted_rows) + "\n# After it: "
                       : "\n# Overall: ") +
         errors_text(table.rows) + '\n';
}

Json overrides_json(const SizeTable& table) {
  Json overrides = Json::object();
  for (const GpuParameter& parameter : collective_parameters()) {
    const double value = *table.fitted.*parameter.member;
    if (value != table.unfitted.*parameter.member)
      overrides[fmt::format("fabric.host.gpu.{}", parameter.name)] = value;
  }
  return overrides;
}

Json errors_json(const std::vector<SizeRow>& rows) {
  return {{"median_time_error", median_error(time_errors(rows))}, {"peak_busbw_error", peak_error(rows)}};
}

}  // namespace

std::string size_table_text(const SizeTable& table) {
  CLOSIM_ASSERT(!table.rows.empty());
  std::string text = fmt::format("# closim: {} over {} on {}, simulated\n#\n", name_of(table.op),
                                 RankGroups{table.ranks}.text(table.groups * table.ranks),
                                 format_count(table.hosts, "host"));
  text += table.rows.front().measured ? comparison_text(table) : nccl_text(table);
  if (!table.fitted) return text;
  text += "\n# The fitted figures, as flags. In a scenario they go under fabric.host.gpu.\n";
  const Json overrides = overrides_json(table);
  for (const auto& [key, value] : overrides.items())
    text += fmt::format("--set {}={}\n", key, json_text(value, -1));
  return text;
}

Json json_of(const SizeTable& table) {
  Json json = {{"op", name_of(table.op)},
               {"ranks", table.ranks},
               {"hosts", table.hosts},
               {"groups", table.groups},
               {"rows", Json::array()}};
  for (const SizeRow& row : table.rows) {
    json["rows"].push_back({{"size_bytes", row.size.value},
                            {"time_s", row.time.seconds()},
                            {"algbw_gbyte_s", row.algbw_gbyte_s(row.time)},
                            {"busbw_gbyte_s", busbw(table, row, row.time)},
                            {"algorithm", row.algorithm},
                            {"protocol", row.protocol}});
    if (row.measured)
      json["rows"].back().update(Json{{"measured_time_s", row.measured->seconds()},
                                      {"measured_busbw_gbyte_s", busbw(table, row, *row.measured)},
                                      {"time_error", row.error()}});
  }
  if (table.rows.front().measured) json["comparison"] = errors_json(table.rows);
  if (table.fitted)
    json["fit"] = {{"overrides", overrides_json(table)}, {"before", errors_json(table.unfitted_rows)}};
  return json;
}

}  // namespace closim::inline report
