// Reads the JSON that nccl-tests writes with -J.
// Source: src/util.cu in github.com/NVIDIA/nccl-tests at a0b82b2.

#include "base/json_file.hpp"
#include "base/parse_units.hpp"
#include "sim/calibration/nccl_tests.hpp"

namespace closim::inline calibration {
namespace {

const Value& member_of(const Value& object, std::string_view key) {
  if (const Value* const found = object.find(key)) return *found;
  throw InputError(
      object.where,
      fmt::format("there is no '{}' here; give the whole file that nccl-tests wrote with -J", key));
}

std::string text_in(const Value& object, std::string_view key) {
  const Value* const found = object.find(key);
  return found != nullptr ? found->text : "";
}

std::uint32_t rank_in(const Value& number) {
  const std::uint64_t rank = parse_count(number.text, number.where);
  if (rank >= most_logged_ranks)
    throw InputError(number.where, "no job has so many ranks; check that it is the right file");
  return static_cast<std::uint32_t>(rank);
}

// The figures are checked against each other, as those of a printed row are.
void add_result(const Value& result, NcclTest& test) {
  const Value& size = member_of(result, "size");
  const Bytes bytes = parse_size(size.text, size.where);
  if (bytes == Bytes{}) return;
  const Value& timed = member_of(result, "out_of_place");
  std::vector<std::string> columns;
  for (const std::string_view key : {"time", "alg_bw", "bus_bw"}) {
    const Value& figure = member_of(timed, key);
    columns.push_back(fmt::format("{:.2f}", parse_number(figure.text, figure.where)));
  }
  const std::optional<RowTimes> times = find_row_times(Names(columns.begin(), columns.end()), bytes, true);
  if (!times)
    throw InputError(timed.where, "this time does not fit its size and bandwidth; run the test again");
  test.rows.push_back({bytes, times->time});
  test.narrow(times->ratio, times->gather_ratio);
  test.no_reduction = trim(text_in(result, "redop")) == "none";
}

}  // namespace

NcclTest read_nccl_json(const std::string& text, const std::string& source) {
  const Value file = parse_json_document(text, source, {"args", "config", "results"});
  NcclTest test{{source, 1, 1}};
  if (const Value* const arguments = file.find("args");
      arguments != nullptr && !arguments->children.empty()) {
    const std::string program = std::filesystem::path(arguments->children.front().text).filename();
    test.name = program.substr(0, program.find("_perf"));
  }
  for (const Value& device : member_of(member_of(file, "config"), "devices").children) {
    const Value* const group = device.find("group");
    test.devices[rank_in(member_of(device, "rank"))] = {
        group != nullptr ? rank_in(*group) : 0, text_in(device, "hostname"),
        text_in(device, "device") + text_in(device, "device_hex"), text_in(device, "device_info")};
  }
  for (const Value& result : member_of(file, "results").children) add_result(result, test);
  if (test.rows.empty()) throw InputError(test.where, "there are no results here; run the test to its end");
  return test;
}

}  // namespace closim::inline calibration
