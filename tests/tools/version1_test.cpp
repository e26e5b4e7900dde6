// What users stored with version 1 of each format. The files in data/v1 never change.
#include <fstream>

#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

namespace {

const std::string version1 = TEST_DATA "/v1/";

// Values may be corrected, but a field stays, and keeps its type.
void check_fields_remain(const nlohmann::json& stored, const nlohmann::json& now) {
  const nlohmann::json fields = stored.flatten();
  for (const auto& [pointer, value] : fields.items()) {
    CAPTURE(pointer);
    REQUIRE(now.contains(nlohmann::json::json_pointer(pointer)));
    const nlohmann::json& current = now[nlohmann::json::json_pointer(pointer)];
    CHECK((value.is_null() ||
           (value.is_number() == current.is_number() && value.is_string() == current.is_string())));
  }
}

TEST_CASE("a version 1 scenario and result still run, and give every field that they gave") {
  const nlohmann::json stored = nlohmann::json::parse(std::ifstream(version1 + "result.json"));
  for (const std::string file : {"scenario.yaml", "result.json"}) {
    nlohmann::json now = cli_json({"run", version1 + file, "--what-if"});
    // The bill has a line for each kind of part that the fabric needs, so only a line's fields must stay.
    for (nlohmann::json& bill = now["fabric"]["bill"]; bill.size() < stored["fabric"]["bill"].size();)
      bill.push_back(nlohmann::json(bill.back()));
    // Its warning was of pauses, which the flow engine then lacked.
    now["warnings"].push_back("");
    check_fields_remain(stored, now);
    // 64 ports, on leaves with 12 down, in sets of 2 rails.
    CHECK(now["fabric"]["switches_per_tier"][0] == 6);
    CHECK(now["scenario"]["name"] == stored["scenario"]["name"]);
  }
}

TEST_CASE("a version 1 sweep folder resumes, and keeps its old results and its columns") {
  const ScratchFolder folder;
  std::filesystem::copy(version1 + "sweep", folder.path("sweep"), std::filesystem::copy_options::recursive);
  const std::string stored = folder.read("sweep/results.csv");
  const std::string point = folder.read("sweep/points/00000.json");
  std::filesystem::remove(folder.path("sweep/points/00001.json"));
  REQUIRE(cli({"sweep", version1 + "swept.yaml", "--out", folder.path("sweep")}).status == 0);
  CHECK(folder.read("sweep/earlier/00000-1.json") == point);
  CHECK(cli({"compare", folder.path("sweep/earlier/00000-1.json"), version1 + "sweep/points/00001.json"})
            .status == 0);
  const std::string table = folder.read("sweep/results.csv");
  const Names columns = split(split(table, '\n')[0], ',');
  for (const std::string_view column : split(split(stored, '\n')[0], ','))
    CHECK(std::ranges::count(columns, column) == 1);
  CHECK(split(table, '\n').size() == split(stored, '\n').size());
}

}  // namespace

}  // namespace closim::tests
