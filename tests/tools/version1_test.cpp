// What users stored with version 1 of each format. The files in data/v1 never change. Release 0.1.0 was
// made of two commits: those at the top are of 9272f28, and each commit has a folder of more.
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

TEST_CASE("every example of each released commit is still a valid scenario") {
  for (const auto& [commit, count] : {std::pair("9272f28", 18), {"812c0f6", 23}}) {
    int found = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(version1 + commit + "/examples")) {
      if (file.is_directory()) continue;
      CAPTURE(file.path());
      CHECK(cli_json({"check", file.path()})["valid"] == true);
      ++found;
    }
    CHECK(found == count);
  }
}

TEST_CASE("each kind of result of each released commit runs again, and gives every field that it gave") {
  const std::map<std::string, std::vector<std::string>> arguments = {
      {"run-training", {"--what-if"}},
      {"collective", {"allreduce", "-b", "1M", "-e", "2M"}},
      {"layout", {"--vary", "tp=2,4"}}};
  for (const std::string commit : {"9272f28", "812c0f6"}) {
    for (const auto& file : std::filesystem::directory_iterator(version1 + commit + "/results")) {
      CAPTURE(file.path());
      const std::string kind = file.path().stem();
      std::vector<std::string> command = {kind.substr(0, kind.find('-')), file.path()};
      if (arguments.contains(kind)) std::ranges::copy(arguments.at(kind), std::back_inserter(command));
      nlohmann::json stored = nlohmann::json::parse(std::ifstream(file.path()));
      const nlohmann::json now = cli_json(command);
      // These lists have as many items as a release finds.
      for (const char* const path : {"/fabric/bill", "/warnings"}) {
        const nlohmann::json::json_pointer list(path);
        while (stored.contains(list) && stored[list].size() > now.at(list).size()) stored[list].erase(0);
      }
      // The chosen layout is a scenario with its release's defaults, so it must only be valid.
      if (kind == "layout") {
        CHECK(cli_json({"check", "-"}, stored["chosen"]["scenario"].dump())["valid"] == true);
        stored["chosen"].erase("scenario");
      }
      check_fields_remain(stored, now);
    }
  }
}

TEST_CASE("a comparison reads the stored figures of each released commit") {
  for (const std::string result :
       {"9272f28/results/run-training", "9272f28/results/run-packets", "9272f28/results/run-mig",
        "9272f28/results/size", "812c0f6/results/run-training", "812c0f6/results/run-packets",
        "812c0f6/results/run-mig", "812c0f6/results/size", "812c0f6/results/goodput"}) {
    CAPTURE(result);
    const std::string file = version1 + result + ".json";
    const nlohmann::json stored = nlohmann::json::parse(std::ifstream(file));
    const nlohmann::json compared = cli_json({"compare", file, file})["results"][0];
    for (const auto& [key, value] : stored.items()) CHECK(compared.at(key) == value);
  }
}

TEST_CASE("a version 1 sweep folder resumes, and keeps its old results and its columns") {
  const std::string sweep = version1 + GENERATE("sweep", "812c0f6/sweep");
  const ScratchFolder folder;
  std::filesystem::copy(sweep, folder.path("sweep"), std::filesystem::copy_options::recursive);
  const std::string stored = folder.read("sweep/results.csv");
  const std::string point = folder.read("sweep/points/00000.json");
  std::filesystem::remove(folder.path("sweep/points/00001.json"));
  REQUIRE(cli({"sweep", version1 + "swept.yaml", "--out", folder.path("sweep")}).status == 0);
  CHECK(folder.read("sweep/earlier/00000-1.json") == point);
  CHECK(cli({"compare", folder.path("sweep/earlier/00000-1.json"), sweep + "/points/00001.json"}).status ==
        0);
  const std::string table = folder.read("sweep/results.csv");
  const Names columns = split(split(table, '\n')[0], ',');
  for (const std::string_view column : split(split(stored, '\n')[0], ','))
    CHECK(std::ranges::count(columns, column) == 1);
  CHECK(split(table, '\n').size() == split(stored, '\n').size());
}

}  // namespace

}  // namespace closim::tests
