// Reads a traffic matrix from CSV: src, dst, bytes and optionally start_s.

#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/parse_units.hpp"
#include "workloads/traffic/traffic.hpp"

namespace closim::inline traffic {
namespace {

enum Column : std::size_t { source_column, destination_column, bytes_column, seconds_column, start_column };

std::uint32_t read_rank(CsvReader& csv, Column column, std::uint32_t ranks) {
  const std::uint64_t rank = parse_count(csv.cell(column), csv.where(column));
  if (rank >= ranks) {
    throw InputError(
        csv.where(column),
        fmt::format("rank {} needs {} GPUs, as ranks count from 0, and the job can have {}; enlarge the "
                    "fabric or renumber the ranks",
                    rank, format_count(rank + 1), format_count(ranks)));
  }
  return static_cast<std::uint32_t>(rank);
}

// A bare number is in seconds only under start_s.
Time read_start(CsvReader& csv) {
  const Column column = csv.has(start_column) ? start_column : seconds_column;
  const std::string start = csv.decimal_cell(column);
  if (start.empty()) return {};
  return column == start_column ? parse_time(start, csv.where(column))
                                : parse_time(start, csv.where(column), Time::from_seconds(1));
}

// A spreadsheet that separates cells with semicolons writes 1.5MB as 1,5MB.
Bytes read_bytes(CsvReader& csv) {
  const bool has_unit = csv.cell(bytes_column).ends_with('B') || csv.cell(bytes_column).ends_with('b');
  return parse_size(has_unit ? csv.decimal_cell(bytes_column) : std::string(csv.cell(bytes_column)),
                    csv.where(bytes_column));
}

Message read_message(CsvReader& csv, std::uint32_t ranks) {
  const Message message{read_rank(csv, source_column, ranks), read_rank(csv, destination_column, ranks),
                        read_bytes(csv), read_start(csv)};
  if (message.source == message.destination)
    throw InputError(csv.where(destination_column), "this rank sends to itself; change or remove the row");
  return message;
}

}  // namespace

std::vector<Message> read_traffic_csv(std::string_view text, const std::filesystem::path& path,
                                      std::uint32_t ranks, Warnings& warnings) {
  CsvReader csv(text, path.string(), {"src", "dst", "bytes"}, {"start_s", "start"});
  if (csv.has(seconds_column) && csv.has(start_column))
    throw InputError(csv.where(start_column), "'start' and 'start_s' both give the times; keep one column");
  for (const std::string& column : csv.unused_columns()) {
    if (lowercase(column).find("start") != std::string::npos) {
      throw InputError(
          {path.string(), csv.where(source_column).line, 1},
          fmt::format(
              "column {} is not read; name it start and give each time its unit, or start_s for seconds",
              column));
    }
  }
  csv.warn_of_unused_columns(warnings);
  std::vector<Message> messages;
  csv.for_each_row([&] { messages.push_back(read_message(csv, ranks)); });
  if (messages.empty())
    throw InputError({path.string(), 1, 1}, "there are no rows below the header; add one");
  return messages;
}

}  // namespace closim::inline traffic
