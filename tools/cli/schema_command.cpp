// closim schema

#include "tools/cli/console.hpp"
#include "tools/report/schema_documents.hpp"

namespace closim::cli {
namespace {

void run_schema(const Arguments& arguments) {
  if (arguments.has("--markdown") && !arguments.json) return print(key_reference(scenario_schema()));
  print_json(json_schema(scenario_schema()));
}

}  // namespace

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of a scenario",
          {{"--markdown", "", "Print the keys as a reference page"}},
          {"closim schema > closim.schema.json"},
          run_schema};
}

}  // namespace closim::cli
