// What some ranks of a job do, and when.
#include "tools/pages/chart.hpp"

#include "base/format.hpp"

namespace closim::inline pages {
namespace {

constexpr std::size_t most_bars = 2000;

struct Bar {
  Span span;
  std::uint32_t operations = 1;
};

// By rank and track.
using Tracks = std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Bar>>;

// Operations that begin within `quantum` of a bar's start merge into it. It doubles until the bars fit.
Tracks gather_bars(const JobResult& job) {
  for (Time quantum = job.time / 4096 + Time{1};; quantum = quantum * 2) {
    Tracks tracks;
    std::set<std::uint32_t> ranks;
    std::size_t count = 0;
    for (const Span& span : job.timeline) {
      ranks.insert(span.rank);
      if (ranks.size() > ranks_on_page) break;
      std::vector<Bar>& bars = tracks[{span.rank, span.track}];
      if (bars.empty() || span.begin >= bars.back().span.begin + quantum) {
        bars.push_back({span});
        ++count;
      } else {
        bars.back().span.end = std::max(bars.back().span.end, span.end);
        ++bars.back().operations;
      }
    }
    if (count <= most_bars) return tracks;
  }
}

// What its color stands for. A training job's computing is told apart by pass, such as forward and backward.
std::string kind_of(const Span& span, const JobResult& job) {
  if (span.track != "compute") return std::string(span.track) + " traffic";
  return job.training ? span.name : "compute";
}

}  // namespace

Json timeline_json(const JobResult& job, Time start) {
  const AxisUnit unit = AxisUnit::of_time((job.start + job.time - start).seconds());
  const auto x_of = [&](Time time) { return significant((time - start).seconds() * unit.factor, 6); };
  Json bars = Json::array();
  for (const auto& [track, own] : gather_bars(job)) {
    for (const auto& [span, operations] : own)
      bars.push_back({{"rank", span.rank},
                      {"track", span.track},
                      {"kind", kind_of(span, job)},
                      {"from", x_of(span.begin)},
                      {"to", x_of(span.end)},
                      {"text", fmt::format("{}{}, {}", shortened(span.name),
                                           operations > 1 ? fmt::format(" and {} more", operations - 1) : "",
                                           format_time(span.end - span.begin))}});
  }
  if (bars.empty()) return nullptr;
  return {{"kind", "timeline"},
          {"title",
           fmt::format("Job {}: what its first ranks do. Traffic includes the wait for peers", job.name)},
          {"x_title", unit.title("Time")},
          {"run_units_per_s", unit.factor},
          {"bars", bars}};
}

}  // namespace closim::inline pages
