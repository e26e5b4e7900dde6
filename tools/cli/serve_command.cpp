// closim serve

#include "tools/cli/console.hpp"
#include "tools/serve/explorer.hpp"

namespace closim::cli {
namespace {

void run_serve(const Arguments& arguments) {
  constexpr std::uint32_t highest_port = 65'535;
  std::optional<std::uint16_t> port;
  if (arguments.has("--port")) {
    if (arguments.count("--port", 0) > highest_port)
      throw InputError({"--port"}, "a port is at most 65535; give a lower one, or 0 for any free one");
    port = static_cast<std::uint16_t>(arguments.count("--port", 0));
  }
  // The estimate of a run's memory can fall short, and the server must outlive that run. The browser needs
  // memory too.
  if (!arguments.force) limit_memory(machine_memory() / 5 * 4);
  serve::Explorer explorer(
      {arguments.has("SCENARIO") ? arguments["SCENARIO"] : "tiny", arguments.overrides, arguments.force});
  serve::run_server(explorer, port, [&](const std::string& address) {
    print(arguments.json ? json_text({{"address", address}}, -1) + '\n' : address + '\n');
    if (!arguments.json && !arguments.quiet)
      print("Open that address in a browser. Ctrl-C stops the server.\n");
  });
}

}  // namespace

Command serve_command() {
  return {"serve",
          "Explore a scenario in the browser, with controls, a map of the fabric and lessons",
          {scenario_parameter(false),
           {"--port", "N", "The default is 8471 if that is free; 0 picks any free one"}},
          {"closim serve", "closim serve my.yaml", "closim serve llama3-405b-131k --port 0"},
          run_serve};
}

}  // namespace closim::cli
