
#include "base/parallel.hpp"
#include "closim/closim.hpp"
#include "sim/analysis/result_json.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/scenario/simulation.hpp"

namespace closim::api {

struct Scenario::State {
  ScenarioSource source;
};

struct Result::State {
  Json json;
};

namespace {

template <class Work>
auto with_public_errors(const Work& work) {
  try {
    return work();
  } catch (const closim::InputError& error) {
    throw InputError(error.what());
  } catch (const closim::StuckError& error) {
    throw StuckError(error.what());
  }
}

const Json& field_of(const Json& json, const std::string& field, bool (Json::*is_wanted)() const noexcept,
                     const std::string& kind) {
  const Json& found = field_at(json, field);
  if (!(found.*is_wanted)()) throw std::out_of_range("the result has no " + kind + " named " + quote(field));
  return found;
}

}  // namespace

struct Access {
  static Scenario scenario(ScenarioSource source) {
    Scenario made;
    made.state_ = std::make_shared<const Scenario::State>(Scenario::State{std::move(source)});
    return made;
  }

  static Result result(const Scenario& given, const Options& options, Depth depth) {
    Observer observer;
    observer.on_progress = [&](std::string_view stage, double done) {
      if (options.on_progress) options.on_progress(stage, done);
      if (options.cancel != nullptr && *options.cancel) throw Canceled("the work was canceled");
    };
    Result made;
    with_public_errors([&] {
      observer.on_progress("building", 0);
      const closim::Scenario scenario = load_scenario(given.state_->source, depth, options.force);
      with_threads(std::min(options.threads, most_threads), [&] {
        made.state_ = std::make_shared<const Result::State>(Result::State{
            json_of(depth == Depth::jobs ? simulate(scenario, observer) : size_fabric(scenario, observer))});
      });
    });
    return made;
  }
};

Scenario::Scenario()
    : state_(std::make_shared<const State>(State{open_text("{}", "scenario", {}, "scenario")})) {}

Scenario Scenario::load(const std::string& name) {
  return with_public_errors([&] { return Access::scenario(open_scenario(name)); });
}

Scenario Scenario::parse(const std::string& yaml) {
  return with_public_errors([&] { return Access::scenario(open_text(yaml, "scenario", {}, "scenario")); });
}

Scenario& Scenario::set(const std::string& key, const std::string& value) {
  *this =
      with_public_errors([&] { return Access::scenario(state_->source.with({key + '=' + value}, "set")); });
  return *this;
}

void Scenario::check() const {
  with_public_errors([this] { check_scenario(read_scenario(state_->source)); });
}

bool Result::has(const std::string& field) const { return !field_at(state_->json, field).is_null(); }

double Result::number(const std::string& field) const {
  return field_of(state_->json, field, &Json::is_number, "number");
}

std::string Result::text(const std::string& field) const {
  return field_of(state_->json, field, &Json::is_string, "text");
}

std::size_t Result::count(const std::string& field) const {
  return field_of(state_->json, field, &Json::is_array, "list").size();
}

std::string Result::json() const { return json_text(state_->json, 2); }

Result size(const Scenario& scenario, const Options& options) {
  return Access::result(scenario, options, Depth::routes);
}

Result run(const Scenario& scenario, const Options& options) {
  return Access::result(scenario, options, Depth::jobs);
}

std::string version() { return std::string(closim_version()); }

}  // namespace closim::api
