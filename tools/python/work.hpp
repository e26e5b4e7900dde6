// The work that Python asks for. None of it touches the interpreter, so it runs without the interpreter's
// lock.
#pragma once

#include "tools/commands/commands.hpp"
#include "tools/report/progress.hpp"

namespace closim::python {

// One call from Python, which another thread watches and may cancel.
struct Call {
  std::uint32_t threads = 0;  // 0 is one for each core
  bool forced = false;
  CancelFlag cancel = CancelFlag::make();
  Progress progress;

  // Runs `work` on its threads. The callback that it gives throws once the call is canceled.
  void perform(const std::function<void(const OnProgress&)>& work);
};

// A scenario with its built cluster. It never changes, so threads can share one.
struct Built {
  Scenario scenario;
  Simulator simulator;
  // By link, of the main pass. They are empty if no job ran.
  std::vector<double> link_bytes = {};
  std::vector<double> link_utilization = {};
};

struct Reply {
  std::string json;
  std::string text;
  std::vector<std::string> warnings = {};
  std::string csv = {};               // of a sweep
  std::shared_ptr<Built> built = {};  // null for a study
};

// The rows of --flows, by column.
struct FlowColumns {
  std::vector<std::string> job_names;
  std::vector<std::uint32_t> job, source, destination;
  std::vector<std::int64_t> bytes;
  std::vector<double> start_s, finish_s;
  std::vector<std::uint32_t> links;    // of all the flows in turn
  std::vector<std::size_t> links_end;  // by flow
};

// A dict, as JSON. Errors name its keys, as it has no lines.
ScenarioSource open_json(const std::string& json);

// What only some commands take.
struct Extras {
  std::shared_ptr<Built> earlier;  // whose cluster is reused, if the scenario has the same one
  std::optional<std::filesystem::path> out;
  std::vector<std::string> settings;
  std::vector<std::pair<std::string, std::string>> axes;  // each with its values as JSON
  std::optional<std::uint32_t> seeds;
};

Reply ask(const std::string& command, std::vector<ScenarioSource> sources, const Extras& extras, Call& call);

// Makes the main pass again, since a result keeps no flows.
FlowColumns list_flows(const Built& built, Call& call);
// Between two of the fabric's GPUs, at time 0.
std::vector<NamedLink> find_path(const Built& built, std::int64_t source, std::int64_t destination);

}  // namespace closim::python
