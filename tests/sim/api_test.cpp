#include "closim/closim.hpp"

#include "support/catch.hpp"

namespace closim::tests {

namespace {

TEST_CASE("the API loads, changes, sizes and runs a scenario") {
  const api::Scenario tiny = api::Scenario::load("tiny");
  const api::Result wide = api::run(api::Scenario(tiny).set("fabric.levels.0.up", "8"));
  CHECK_THAT(wide.number("jobs.0.time_s"), near(0.030));
  CHECK_THAT(api::run(tiny).number("jobs.0.time_s"), near(0.064));
  CHECK((wide.text("jobs.0.name") == "exchange" && wide.count("jobs") == 1 && !wide.has("jobs.1") &&
         !wide.has("jobs.x")));
  CHECK_THAT(wide.json(), has("\"closim_version\": \"" + api::version()));
  CHECK_THROWS_AS(wide.number("jobs.0.name"), std::out_of_range);
  CHECK(api::size(api::Scenario().set("fabric.gpus", "2048").set("fabric.switch", "qm9700"))
            .number("fabric.switches") == 96);
  CHECK_THROWS_AS(api::Scenario::parse("fabric: {gpsu: 8}").check(), api::InputError);
  CHECK_THROWS_AS(api::Scenario::load("nothing"), api::InputError);
  CHECK_THROWS_AS(api::run(api::Scenario(tiny).set("faults", "[{switch: leaf0}]")), api::StuckError);
}

TEST_CASE("the API reports progress, and stops either engine when canceled") {
  const auto [engine, last_stage] =
      GENERATE(table<std::string, std::string>({{"flow", "simulating"}, {"packet", "packets"}}));
  api::Scenario scenario =
      api::Scenario::parse("fabric: {gpus: 256}\njobs: [{traffic: {pattern: poisson, size: 10MB}}]");
  std::atomic<bool> cancel = false;
  double reached = 0;
  api::Options options;
  options.cancel = &cancel;
  options.on_progress = [&, last = last_stage](std::string_view stage, double done) {
    reached = done;
    cancel = stage == last && done > 0.1;
  };
  CHECK_THROWS_AS(api::run(scenario.set("engine", engine), options), api::Canceled);
  CHECK((reached > 0.1 && reached < 0.9));
}

}  // namespace

}  // namespace closim::tests
