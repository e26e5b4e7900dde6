// Work that arrives: jobs that take turns on GPUs, and a kind of job with a driver of its own.
#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

// A kind of job. Each period, every rank writes a block to the rank half the job away, or to a storage port.

struct BeaconSpec {
  std::uint32_t ranks = 0;
  std::uint32_t beats = 0;
  Time period;
  Bytes size;
  bool to_storage = false;
};

class BeaconDriver final : public Driver {
 public:
  BeaconDriver(const BeaconSpec& spec, std::vector<TerminalId> ends) : spec_(spec), ends_(std::move(ends)) {}

  void start(Session& session) override {
    for (std::uint32_t beat = 0; beat < spec_.beats; ++beat)
      session.at(session.now() + spec_.period * beat,
                 [&] { sent_[session.submit(session.workload(), ends_)] = session.now(); });
  }

  void on_end(Session& session, SubmissionId submission) override {
    took_s.push_back((session.now() - sent_.at(submission)).seconds());
  }

  std::vector<double> took_s;

 private:
  BeaconSpec spec_;
  std::vector<TerminalId> ends_;
  std::map<SubmissionId, Time> sent_;
};

class BeaconWork final : public WorkOf<BeaconSpec> {
 public:
  using WorkOf::WorkOf;

  [[nodiscard]] Workload build(const JobContext& context) const override {
    std::vector<TerminalId> ends(context.gpus.begin(), context.gpus.end());
    if (spec.to_storage) ends.push_back(context.fabric.storage_ports().first);
    Workload workload;
    workload.give_each_rank_a_program(size32(ends));
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
      const std::uint32_t peer = spec.to_storage ? ranks : (rank + ranks / 2) % ranks;
      workload.programs[rank].add({.kind = OpKind::put,
                                   .purpose = Purpose::traffic,
                                   .peer = peer_offset(rank, peer),
                                   .size = spec.size});
    }
    workload.make_driver = [own = spec, ends] { return std::make_unique<BeaconDriver>(own, ends); };
    return workload;
  }

  [[nodiscard]] JobPart describe(const JobRun& run) const override {
    return {.fields = std::make_shared<const Json>(
                Json{{"beats_s", dynamic_cast<const BeaconDriver&>(run.driver).took_s}})};
  }
};

JobKind beacon_kind() {
  static const Schema schema{
      .name = "beacon",
      .keys = {{"ranks", &BeaconSpec::ranks, required, "Its GPUs."},
               {"beats", &BeaconSpec::beats, "3", "How often they write."},
               {"period", &BeaconSpec::period, required, "From one beat to the next."},
               {"size", &BeaconSpec::size, required, "Of each block."},
               {"to_storage", &BeaconSpec::to_storage, "false", "Whether all write to one storage port."}}};
  return {"beacon", "A job that writes at set times.", schema,
          [](WorkRequest request) -> std::shared_ptr<const Work> {
            return std::make_shared<BeaconWork>(request.keys.get<BeaconSpec>());
          }};
}

// With its row beside the others.
Json run_with_beacons(const std::string& yaml, const std::string& job) {
  std::vector<JobKind> kinds = job_kinds();
  kinds.push_back(beacon_kind());

  const Schema schema = job_schema(kinds);
  Scenario scenario = read(yaml);
  Value keys = parse_yaml(job, "job");
  TraceCache traces;
  scenario.jobs = read_jobs({Section(keys, schema, {})}, {kinds, scenario.fabric.hosts_by_site(),
                                                          scenario.mig, 0, traces, scenario.warnings});
  Json json = json_of(simulate(scenario));
  json.erase("run");
  return json;
}

// RoCE adds 82 bytes to each 4,096.
constexpr double roce_overhead = (4096.0 + 82) / 4096;

TEST_CASE("a new kind of job submits work from a timer, with the same bits on 1 and 8 threads") {
  // Either fabric has several of its engine's partitions.
  const auto [engine, hosts, bytes] =
      GENERATE(table<std::string, int, double>({{"flow", 8192, 50e6}, {"packet", 256, 2e6}}));
  const std::string yaml = fmt::format(
      "engine: {}\nnetwork: {{transport: roce, routing: adaptive}}\n"
      "fabric: {{hosts: {}, host: {{gpus: 1, nics: 1, nic_speed: 400G}}, link_latency: 100ns, "
      "switch: {{base: sn5600, latency: 0}}}}",
      engine, hosts);
  const std::string job =
      fmt::format("{{start: 1ms, beacon: {{ranks: {}, period: 5ms, size: {}}}}}", hosts, bytes);
  Json alone;
  Json together;
  with_threads(1, [&] { alone = run_with_beacons(yaml, job); });
  with_threads(8, [&] { together = run_with_beacons(yaml, job); });
  CHECK(alone.dump() == together.dump());

  const Json& beacon = alone["jobs"][0];
  const double beat_s = bytes * roce_overhead / line_rate;
  CHECK(beacon["kind"] == "beacon");
  REQUIRE(beacon["beats_s"].size() == 3);
  for (const double took_s : beacon["beats_s"])
    CHECK_THAT(took_s, near(beat_s, engine == "flow" ? 0.01 : 0.15));
  CHECK_THAT(beacon["time_s"].get<double>() - 2 * 5e-3, near(beat_s, engine == "flow" ? 0.01 : 0.15));
  // Each packet that comes out of order has an acknowledgment of its own, of 2% of its size.
  CHECK_THAT(beacon["sent_bytes"].get<double>(),
             near(3 * hosts * bytes * roce_overhead, engine == "flow" ? 0.01 : 0.025));
}

TEST_CASE("a driver's submissions share links while they overlap") {
  const Json result =
      run_with_beacons(simple("hosts: 2"), "beacon: {ranks: 2, beats: 2, period: 1ms, size: 100MB}");
  // Each takes 2 ms alone. The first has 1 ms alone and 2 ms at half rate, and then the second has its last 1
  // ms.
  for (const double took_s : result["jobs"][0]["beats_s"]) CHECK_THAT(took_s, near(3e-3));
  CHECK_THAT(result["jobs"][0]["time_s"].get<double>(), near(4e-3));
}

TEST_CASE("an edge may end at a storage port, on both engines") {
  const std::string yaml =
      fmt::format("engine: {}\nfabric: {{file: {}, storage_hosts: array*}}", GENERATE("flow", "packet"),
                  fault_input("import-storage-runs-jobs/fabric.txt"));
  const Json result =
      run_with_beacons(yaml, "beacon: {ranks: 4, beats: 1, period: 0, size: 25MB, to_storage: true}");
  // All 100 MB enter one port of 100 Gb/s, and InfiniBand's headers add under 1%.
  CHECK_THAT(result["jobs"][0]["time_s"].get<double>(), near(8e-3, 0.02));
}

// 50 MB take a millisecond.
std::string shift_job(int ranks, int milliseconds, const std::string& start) {
  return fmt::format("{{start: {}, traffic: {{pattern: shift, ranks: {}, size: {}MB}}}}", start, ranks,
                     50 * milliseconds);
}

TEST_CASE("case 42: a job that needs the whole fabric gets it when another has ended") {
  const std::string engine = GENERATE("flow", "packet");
  const Settings settings = {"engine=" + engine, "network.transport=roce"};
  const auto second_at = [&](const std::string& start) {
    return run(simple("hosts: 8", shift_job(8, 2, "0") + ", " + shift_job(8, 1, start)), settings);
  };
  const Time first_alone = run(simple("hosts: 8", shift_job(8, 2, "0")), settings).jobs[0].time;
  const Time second_alone = run(simple("hosts: 8", shift_job(8, 1, "0")), settings).jobs[0].time;
  CHECK_THAT(first_alone.seconds(), near(2e-3 * roce_overhead, 0.01));

  const Result later = second_at("10ms");
  CHECK(later.jobs[0].time == first_alone);
  CHECK_THAT(later.jobs[1].time.seconds(), near(second_alone.seconds()));
  CHECK(later.jobs[1].wait == Time{});

  const Result earlier = second_at("500us");
  CHECK(earlier.jobs[0].time == first_alone);
  CHECK_THAT(earlier.jobs[1].time.seconds(), near(second_alone.seconds()));
  CHECK_THAT(earlier.jobs[1].wait.seconds(), near(first_alone.seconds() - 500e-6, 1e-3));
  CHECK_THAT(earlier.jobs[1].slowdown, near(1, 0.01));
}

TEST_CASE("the report says how long a job waited, and jobs with one start must fit together") {
  const auto two_jobs = [](const std::string& start) {
    return simple("hosts: 8", shift_job(8, 2, "0") + ", " + shift_job(8, 1, start));
  };
  CHECK_THAT(cli({"run", "-"}, two_jobs("500us")).out, has("It waits 1.5 ms for its GPUs"));
  const nlohmann::json waiting = cli_json({"run", "-"}, two_jobs("500us"))["jobs"][1];
  CHECK_THAT(waiting["wait_s"].get<double>(), near(1.5e-3));
  CHECK_THAT(waiting["start_s"].get<double>(), near(2e-3));
  CHECK_THROWS_WITH(run(two_jobs("0")), has("a 'start' of its own"));
  CHECK_THAT(cli({"goodput", "-"}, two_jobs("1ms")).err, has("take turns"));
}

TEST_CASE("a waiting job takes the GPUs of whichever job ends first") {
  const bool first_is_short = GENERATE(false, true);
  const Result result =
      run(simple("hosts: 8", fmt::format("{}, {}, {}, {}", shift_job(4, first_is_short ? 2 : 9, "0"),
                                         shift_job(4, first_is_short ? 9 : 2, "0"), shift_job(4, 3, "1ms"),
                                         shift_job(8, 1, "2ms"))));
  CHECK_THAT(result.jobs[2].start.seconds(), near(2e-3));
  CHECK_THAT(result.jobs[3].start.seconds(), near(9e-3));
}

TEST_CASE("jobs that take turns make no more tokens a second than one of them") {
  const std::string job = "training: {model: llama3-8b, tp: 8, dp: 2}";
  const Result alone = run(fmt::format("fabric: {{gpus: 16}}\njobs: [{{{}}}]", job));
  const Result in_turn = run(fmt::format("fabric: {{gpus: 16}}\njobs: [{{{0}}}, {{start: 1us, {0}}}]", job));
  CHECK_THAT(in_turn.economics.tokens_per_s, near(alone.economics.tokens_per_s));
}

TEST_CASE("CLOSIM_LOG traces one component") {
  const ScratchFolder folder;
  const std::string log = shell_in(folder, R"(CLOSIM_LOG=jobs "$0" run tiny)").err;
  CHECK_THAT(log, has("jobs: 0 ps: ") && has("frees its GPUs") && !has("executor:"));
  CHECK_THAT(shell_in(folder, R"("$0" run tiny)").err, !has("jobs:"));
}

}  // namespace

}  // namespace closim::tests
