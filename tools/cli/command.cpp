#include "tools/cli/command.hpp"

namespace closim::cli {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = {
      run_command(),    size_command(),       goodput_command(), routes_command(),
      export_command(), collective_command(), sweep_command(),   design_command(),
      layout_command(), compare_command(),    serve_command(),   mig_command(),
      check_command(),  catalog_command(),    schema_command(),  completion_command()};
  return commands;
}

}  // namespace closim::cli
