// The search for a layout on large jobs, and the study that is built on it.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tools/bench/bench.hpp"

namespace closim::bench {

void layout_suite(Bench& bench) {
  const auto minutes = [](const std::string& scenario, std::string_view input = {}) {
    const Outcome search =
        run_closim({"layout", scenario, "--free", "all", "--threads", "2", "--json"}, input);
    const nlohmann::json found = nlohmann::json::parse(search.out);
    const double step_s = found["chosen"]["step_time_s"];
    fmt::print("  A step of {:.4g} s, from {} simulated. Another {} are left, at most {:.1f}% faster\n",
               step_s, found["counts"]["simulated"].get<int>(), found["counts"]["left"].get<int>(),
               100 * (1 - found.value("least_bound_left_s", step_s) / step_s));
    return search.seconds / 60;
  };
  bench.at_most("Llama 3 405B on 16,384 GPUs, minutes",
                minutes("-",
                        "fabric: {gpus: 16384, host: dgx-h100, switch: sn5600}\njobs: [{training: {model: "
                        "llama3-405b, sequence: 8192, global_batch: 2048}}]"),
                1);
  bench.at_most("moe-100k, minutes", minutes("moe-100k"), 5);
}

void walkthrough_suite(Bench& bench) {
  const Outcome study =
      run_program({SOURCE_ROOT "/tests/docs/run-page", CLOSIM_PROGRAM, SOURCE_ROOT "/docs/walkthrough.md"});
  if (study.status != 0) throw std::runtime_error(study.out);
  bench.at_most("the walkthrough's study, minutes", study.seconds / 60, 15 * about);
}

}  // namespace closim::bench
