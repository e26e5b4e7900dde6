// closim's subnet manager against the real OpenSM: its recorded tables, and live runs on ibsim.
#include <fmt/core.h>

#include <regex>

#include "base/csv.hpp"
#include "base/hash.hpp"
#include "base/input_file.hpp"
#include "support/catch.hpp"
#include "support/imports.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

constexpr const char* golden = TEST_DATA "/opensm/";

TEST_CASE("recorded fabrics get OpenSM's tables, fallbacks and grades") {
  const std::string summary = read_text_file(std::string(golden) + "summary.tsv", {});
  CsvReader rows(summary, "summary.tsv",
                 {"fabric", "variant", "engine_asked", "root_file", "engine_ran", "efi", "shift_load",
                  "max_hops", "cdg_cycle", "unrouted"},
                 {});
  int checked = 0;
  for (; rows.next_row(); ++checked) {
    const auto cell = [&](std::size_t column) { return std::string(rows.cell(column)); };
    CAPTURE(cell(0), cell(1));
    const std::string folder = golden + cell(0) + '/';
    const std::string yaml = imported(folder + "ibnetdiscover.txt", cell(2));
    const Settings settings = {cell(3) == "yes" ? "network.subnet_manager.roots=" + folder + "roots.guids"
                                                : "seed=1"};
    const Result result = grade(yaml, settings);
    const RouteGrade& ours = result.routes->grade;
    CHECK(result.routing.used == cell(4));
    CHECK(ours.max_hops == std::stoul(cell(7)));
    CHECK(ours.credit_loop.empty() == (cell(8) == "no"));
    CHECK(ours.unrouted_pairs == std::stoul(cell(9)));
    if (cell(4) == "ftree" || cell(4).ends_with("sssp")) {
      CHECK(ours.edge_forwarding_index <= 1.1 * std::stod(cell(5)));
      continue;
    }
    CHECK(ours.edge_forwarding_index == std::stod(cell(5)));
    CHECK(ours.worst_shift_load == std::stod(cell(6)));
    const std::string dump =
        read_text_file(folder + (cell(2) == "ftree" ? "minhop" : cell(1)) + ".lfts.xz", {});
    CHECK((tables_of(yaml, settings) == dump));
  }
  CHECK(checked == 48);
}

struct RandomFabric {
  FabricText text;
  std::string roots;
};

// Any connected graph, with parallel cables and loopbacks.
RandomFabric random_graph(std::uint64_t seed) {
  Random random(seed);
  RandomFabric fabric{FabricText(seed), {}};
  const std::uint32_t switches = 3 + random.below(14);
  for (std::uint32_t i = 0; i < switches; ++i) {
    fabric.text.add_switch();
    if (i > 0) fabric.text.connect(i, random.below(i));
  }
  for (std::uint32_t extra = random.below(2 * switches); extra > 0; --extra) {
    const std::uint32_t from = random.below(switches);
    fabric.text.connect(from, random.below(switches));
  }
  for (std::uint32_t hosts = 4 + random.below(3 * switches); hosts > 0; --hosts)
    fabric.text.add_adapter(random.below(switches));
  for (std::uint32_t roots = 1 + random.below(2); roots > 0; --roots)
    fabric.roots += "0x" + fabric.text.guid(random.below(switches)) + '\n';
  return fabric;
}

// Two or three tiers, perhaps with parallel cables, missing cables and missing hosts.
RandomFabric random_tree(std::uint64_t seed) {
  Random random(seed);
  RandomFabric fabric{FabricText(seed), {}};
  const std::uint32_t pods = 1 + random.below(3);
  const std::uint32_t spines = 2 + random.below(3);
  const std::uint32_t leaves = 3 + random.below(4);
  const std::uint32_t cores = pods > 1 ? spines * (2 + random.below(2)) : 0;
  const std::uint32_t parallel = 1 + random.below(2);
  const std::uint32_t hosts = 2 + random.below(8);
  const std::uint32_t percent_missing = random.below(2) * 8;
  for (std::uint32_t i = 0; i < cores + pods * (spines + leaves); ++i) fabric.text.add_switch();
  for (std::uint32_t i = 0; i < (cores > 0 ? cores : spines); ++i)
    fabric.roots += "0x" + fabric.text.guid(i) + '\n';
  const auto join = [&](std::uint32_t a, std::uint32_t b, bool needed) {
    for (std::uint32_t cable = 0; cable < parallel; ++cable) {
      if ((needed && cable == 0) || random.below(100) >= percent_missing) fabric.text.connect(a, b);
    }
  };
  for (std::uint32_t pod = 0; pod < pods; ++pod) {
    const std::uint32_t first = cores + pod * (spines + leaves);
    for (std::uint32_t core = 0; core < cores; ++core)
      join(first + core % spines, core, core == 0 || pod == 0);
    for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
      for (std::uint32_t host = random.below(4) == 0 ? 1 : 0; host < hosts; ++host)
        fabric.text.add_adapter(first + spines + leaf);
      for (std::uint32_t spine = 0; spine < spines; ++spine)
        join(first + spines + leaf, first + spine, spine == 0 || leaf == 0);
    }
  }
  return fabric;
}

void compare_with_opensm(const std::string& file, const std::string& engine, const std::string& roots,
                         const std::string& text) {
  CAPTURE(engine, roots);
  const ScratchFolder folder;
  const OpenSmRun peer = run_opensm(text, engine, roots.empty() ? Settings{} : Settings{"-a", roots});
  const Settings settings = {roots.empty() ? "seed=1" : "network.subnet_manager.roots=" + roots};
  const Result ours = grade(imported(file, engine), settings);
  CHECK(ours.routing.used == peer.engine);
  if (peer.engine == "ftree" || peer.engine.ends_with("sssp")) {
    const RouteGrade theirs = grade(imported(file, "file"),
                                    {"network.subnet_manager.tables=" + folder.write("tables", peer.tables)})
                                  .routes->grade;
    CAPTURE(ours.routes->busiest_link.value_or(NamedLink{}).from,
            ours.routes->busiest_link.value_or(NamedLink{}).to);
    CHECK(ours.routes->grade.edge_forwarding_index <= 1.1 * theirs.edge_forwarding_index);
    CHECK(ours.routes->grade.unrouted_pairs <= theirs.unrouted_pairs);
  } else if (engine != "dfsssp") {  // which leaves traces in the tables of OpenSM's fallback
    CHECK(differing_entries(tables_of(imported(file, engine), settings), peer.tables) == 0);
  }
}

std::uint64_t random_fabrics() {
  const char* const wanted = std::getenv("CLOSIM_RANDOM_FABRICS");
  return wanted != nullptr ? std::stoull(wanted) : 8;
}

TEST_CASE("random fabrics are routed as the real OpenSM routes them") {
  const auto make = GENERATE(&random_graph, &random_tree);
  for (std::uint64_t seed = 1; seed <= random_fabrics(); ++seed) {
    CAPTURE(make == &random_tree, seed);
    const ScratchFolder folder;
    const RandomFabric fabric = make(seed);
    const std::string file = folder.write("fabric.txt", fabric.text.text());
    for (const char* engine : {"minhop", "updn", "dnup", "ftree", "sssp", "dfsssp"})
      compare_with_opensm(file, engine, "", fabric.text.text());
    for (const char* engine : {"updn", "ftree"})
      compare_with_opensm(file, engine, folder.write("roots", fabric.roots), fabric.text.text());
  }
}

TEST_CASE("dfsssp runs out of virtual lanes where OpenSM does") {
  const ScratchFolder folder;
  const std::string text = torus_of(GENERATE(5U, 12U)).text();
  compare_with_opensm(folder.write("fabric.txt", text), "dfsssp", "", text);
}

TEST_CASE("OpenSM routes an export to closim's minhop tables, and loads closim's ftree tables") {
  const std::string yaml = GENERATE(
      "fabric: {hosts: 37, host: {gpus: 2, nics: 2, nic_speed: 200G}, switch: {base: qm8700, ports: 8}}",
      "fabric: {gpus: 104, host: {gpus: 2, nics: 2, ports_per_nic: 2, nic_speed: 100G}, switch: qm8700, "
      "oversubscription: 3}");
  const std::string text = export_of(yaml);
  CHECK((run_opensm(text, "minhop").tables == tables_of(yaml, {"network.routing=minhop"})));
  const ScratchFolder folder;
  const std::string ftree = tables_of(yaml);
  const OpenSmRun loaded = run_opensm(text, "file", {"-U", folder.write("tables", ftree)});
  CHECK(loaded.engine == "file");
  CHECK(differing_entries(ftree, loaded.tables) == 0);
}

// These dumps belong to other projects, so they are not in the repository. docs/reference/validation.md says
// where they are.
TEST_CASE("real fabrics import with their counts, and are routed as OpenSM routes them", "[.real]") {
  const char* const dumps = std::getenv("CLOSIM_REAL_FABRICS");
  REQUIRE(dumps != nullptr);
  const auto [name, switches, ports, aggregation_nodes, cables] =
      GENERATE(table<std::string, unsigned, unsigned, unsigned, unsigned>(
          {{"selene-compute.txt.xz", 666, 4341, 666, 12852},
           {"dgx-ndr.txt.xz", 40, 582, 40, 1114},
           {"hdr-directors.txt.xz", 400, 2328, 0, 8723},
           {"qdr-two-tier.txt", 8, 145, 0, 192},
           {"lab-loopback.txt", 2, 13, 1, 16},
           {"avakas.ports.xz", 25, 281, 0, 569},
           {"plafrim2.ports", 7, 96, 0, 155}}));
  CAPTURE(name);
  const std::string file = fmt::format("{}/{}", dumps, name);
  const FabricSummary fabric = size(imported(file)).fabric;
  CHECK((fabric.switches == switches && fabric.adapter_ports == ports &&
         fabric.aggregation_nodes == aggregation_nodes && fabric.cables == cables));
  if (name.starts_with("avakas")) {
    CHECK(grade(imported(file, "file"),
                {fmt::format("network.subnet_manager.tables={}/avakas.ibroute.xz", dumps)})
              .routes->grade.edge_forwarding_index == 332);
  }
  // ibsim reads only the usual form, and gives an adapter's port the node's GUID plus its number.
  const ScratchFolder folder;
  const std::string text =
      std::regex_replace(export_of(imported(file)), std::regex(R"(\]\([0-9a-f]+\))"), "]");
  for (const char* engine : {"minhop", "updn", "dnup"})
    compare_with_opensm(folder.write("fabric.txt", text), engine, "", text);
}

}  // namespace
}  // namespace closim::tests
