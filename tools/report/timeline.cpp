#include "tools/report/timeline.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "sim/analysis/result_json.hpp"

namespace closim::inline report {

// Each job is a process in the trace. Events on a thread may not overlap, so a rank's track gets one thread
// for each operation that runs at once.
void write_timeline(const Result& result, const TextSink& write) {
  struct Row {
    std::uint32_t thread;
    Time busy_until;
  };
  std::string_view separator = R"({"displayTimeUnit":"ns","traceEvents":[)";
  const auto add = [&](const Json& event) {
    write(fmt::format("{}\n{}", std::exchange(separator, ","), json_text(event, -1)));
  };
  const auto microseconds = [](Time time) { return time.real() / 1e6; };
  std::uint32_t threads = size32(result.jobs);
  for (std::size_t process = 1; process <= result.jobs.size(); ++process) {
    const JobResult& job = result.jobs[process - 1];
    add({{"ph", "M"},
         {"name", "process_name"},
         {"pid", process},
         {"tid", process},
         {"args", {{"name", job.name}}}});
    std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Row>> tracks;
    for (const Span& span : job.timeline) {
      std::vector<Row>& rows = tracks[{span.rank, span.track}];
      auto row = std::ranges::find_if(
          rows, [&](const Row& candidate) { return candidate.busy_until <= span.begin; });
      if (row == rows.end()) {
        row = rows.insert(row, {++threads, {}});
        add({{"ph", "M"},
             {"name", "thread_name"},
             {"pid", process},
             {"tid", threads},
             {"args", {{"name", fmt::format("rank {} {}", span.rank, span.track)}}}});
      }
      row->busy_until = span.end;
      // Viewers round to nanoseconds, which must not make neighbors overlap.
      const auto whole = [](Time time) { return Time::nanoseconds(time.value / 1000); };
      add({{"ph", "X"},
           {"name", span.name},
           {"cat", span.track},
           {"pid", process},
           {"tid", row->thread},
           {"ts", microseconds(whole(span.begin))},
           {"dur", microseconds(whole(span.end) - whole(span.begin))},
           {"args", {{"bytes", span.bytes.value}}}});
    }
  }
  write("\n]}\n");
}

}  // namespace closim::inline report
