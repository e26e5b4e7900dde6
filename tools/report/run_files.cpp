#include "tools/report/run_files.hpp"

#include "base/csv.hpp"
#include "base/format.hpp"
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
    write(fmt::format("{}\n{}", separator, json_text(event, -1)));
    separator = ",";
  };
  const auto microseconds = [](Time time) { return time.real() / 1e6; };
  // `kind` is process_name or thread_name.
  const auto add_name = [&](std::string_view kind, std::size_t process, std::size_t thread,
                            const std::string& name) {
    add({{"ph", "M"}, {"name", kind}, {"pid", process}, {"tid", thread}, {"args", {{"name", name}}}});
  };
  std::uint32_t threads = size32(result.jobs);
  for (std::size_t process = 1; process <= result.jobs.size(); ++process) {
    const JobResult& job = result.jobs[process - 1];
    add_name("process_name", process, process, job.name);
    std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Row>> tracks;
    for (const Span& span : job.timeline) {
      std::vector<Row>& rows = tracks[{span.rank, span.track}];
      auto row = std::ranges::find_if(
          rows, [&](const Row& candidate) { return candidate.busy_until <= span.begin; });
      if (row == rows.end()) {
        ++threads;
        row = rows.insert(row, {.thread = threads, .busy_until = {}});
        add_name("thread_name", process, threads, fmt::format("rank {} {}", span.rank, span.track));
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

std::string csv_row(const FlowRecord& flow) {
  std::string row = fmt::format("{},{},{},{},{},{},", csv_text(flow.job_name), flow.source, flow.destination,
                                flow.edge.bytes.value, format_seconds_exactly(flow.start),
                                format_seconds_exactly(flow.finish));
  for (const LinkId link : flow.links) {
    if (row.back() != ',') row += ' ';
    row += std::to_string(link.value);
  }
  return row + '\n';
}

std::string csv_row(const LinkLoad& link) {
  return fmt::format("{},{},{},{},{:.15g},{}\n", link.link.value, csv_text(link.from), csv_text(link.to),
                     link.speed.gbps(), link.bytes, link.utilization);
}

}  // namespace closim::inline report
