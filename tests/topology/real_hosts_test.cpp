#include <fmt/format.h>

#include <regex>
#include <set>

#include "base/input_file.hpp"
#include "support/cli.hpp"
#include "support/exports.hpp"
#include "support/imports.hpp"
#include "support/reference.hpp"
#include "topology/import/slurm_file.hpp"

namespace closim::tests {
namespace {

// Trays with four NDR adapters, on a leaf for each rail. A name may end in the rail that it has lost, as
// "a/2".
std::string trays(const ScratchFolder& folder, const std::vector<std::string>& names) {
  FabricText fabric(1);
  for (int i = 0; i < 5; ++i) fabric.add_switch();
  for (std::size_t rail = 0; rail < 4; ++rail) {
    for (const std::string& name : names) {
      fabric.connect(rail, 4);
      if (!name.ends_with(fmt::format("/{}", rail))) fabric.add_adapter(rail, name.substr(0, name.find('/')));
    }
  }
  return fmt::format("fabric: {{file: {}, host: {{base: gb200-nvl72, per_rack: 3}}}}\n",
                     folder.write("dump.txt", fabric.text()));
}

std::string blocks_of(const std::string& yaml, const Settings& settings) {
  const Scenario scenario = read(yaml, settings);
  std::string blocks;
  for (std::uint32_t domain = 0; const ListedHost& host : *scenario.fabric.listed_hosts)
    blocks += (blocks.empty()                                      ? ""
               : std::exchange(domain, host.domain) == host.domain ? ","
                                                                   : " ") +
              host.name;
  return blocks;
}

// The hosts of each job, in the order of its ranks.
std::string hosts_of_jobs(const std::string& yaml, const Settings& settings) {
  const Scenario scenario = read(yaml, settings);
  const Cluster cluster(scenario);
  const std::vector<std::string> names = host_names(scenario.fabric.hosts_by_site());
  std::vector<std::string> jobs;
  for (const std::vector<GpuId>& gpus : place_ranks(cluster, scenario)) {
    std::vector<std::string> hosts;
    hosts.reserve(gpus.size());
    for (const GpuId gpu : gpus) hosts.push_back(names[cluster.fabric().gpus()[gpu].host.value]);
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
    jobs.push_back(fmt::format("{}", fmt::join(hosts, ",")));
  }
  return fmt::format("{}", fmt::join(jobs, " "));
}

TEST_CASE("a hostlist expands as Slurm's scontrol expands it") {
  const ScratchFolder folder;
  const std::string conf = folder.write("slurm.conf", "ClusterName=test\nSlurmctldHost=localhost\n");
  const std::string hostlist = GENERATE("gpu[08-11,15],login", "r[1-2]-n[9-10]", "a,b[0]");
  std::vector<std::string> names;
  for (const std::string_view item : split_hostlist(hostlist)) expand_hostlist(item, {}, names);
  CHECK(fmt::format("{}\n", fmt::join(names, "\n")) ==
        run_checked({"env", "SLURM_CONF=" + conf, "scontrol", "show", "hostnames", hostlist}).out);
  CHECK_THROWS_WITH(expand_hostlist("a[1-999999999999]", {}, names), has("over 2,000,000 names"));
}

TEST_CASE("an imported rack is one NVLink domain, as a generated one is") {
  const Result result = run(fault_input("import-nvl72/s.yaml"));
  CHECK_THAT(result.jobs[0].time.seconds(), near(seconds(fault_input("import-nvl72/generated.yaml"))));
  CHECK_THAT(result.jobs[0].time.seconds(), near(2.49e-3, 0.01));
  CHECK(result.warnings.has("domains-from-names"));
  CHECK(run(fault_input("import-nvl72/s.yaml"), {"fabric.nvlink_domains=rack1-*"}).warnings.empty());
}

TEST_CASE("NVLink domains come from a pattern, a list or any of Slurm's files") {
  const ScratchFolder folder;
  const std::string yaml = trays(folder, {"n1-a", "n2-b", "n3-a", "n4-b", "N5-a.example.org"});
  const auto file = [&](const std::string& name, const std::string& text) {
    return "{file: " + folder.write(name, text) + "}";
  };
  for (const std::string& domains : std::vector<std::string>{
           "n?-(*)", "['n[1,3,5]-a', [n2-b, n4-b]]",
           file("topology.conf",
                "# racks\nblockname=a nodes=n[1,3,5]-a\nBlockName=b \\\nNodes=n2-b,n4-b\nBlockSizes=2\n"),
           file("scontrol",
                "BlockName=a BlockIndex=0 Nodes=n[1,3,5]-a BlockSize=3\nBlockName=b Nodes=n[2,4]-b\n"
                "AggregatedBlock=a,b BlockIndex=2 Nodes=n[1,3,5]-a,n[2,4]-b\n"),
           file("topology.yaml",
                "---\n- topology: t\n  block:\n    blocks:\n    - block: a\n      nodes: n[1,3,5]-a\n"
                "    - block: b\n      nodes: n[2,4]-b\n"),
           file("several.yaml",
                "- topology: u\n  block:\n    blocks:\n    - {block: all, nodes: 'n[1,3,5]-a,n[2,4]-b'}\n"
                "- topology: t\n  cluster_default: true\n  block:\n    blocks:\n    - {block: a, nodes: "
                "'n[1,3,5]-a'}\n    - {block: b, nodes: 'n[2,4]-b'}\n"),
           file("racks.txt", "n1-a n3-a n5-a\nn2-b,n4-b\n")}) {
    CAPTURE(domains);
    CHECK(blocks_of(yaml, {"fabric.nvlink_domains=" + domains}) == "N5-a.example.org,n1-a,n3-a n2-b,n4-b");
  }
}

TEST_CASE("the advice of each error about NVLink domains leads to the racks") {
  const ScratchFolder folder;
  const std::string yaml = trays(folder, {"gpu1", "gpu2", "gpu3", "gpu4", "gpu5"});
  const auto follow = [&](const std::string& wrong, const std::string& advice, const Settings& mended,
                          const std::string& racks = "gpu1,gpu2,gpu3 gpu4,gpu5") {
    CAPTURE(wrong);
    CHECK_THROWS_WITH(read(yaml, {wrong}), has(advice));
    CHECK(blocks_of(yaml, mended) == racks);
  };
  const std::string key = "fabric.nvlink_domains=";
  const std::string listed = key + "['gpu[1-3]', 'gpu[4-5]']";
  const std::string blocks =
      folder.write("b.conf", "BlockName=a Nodes=gpu[1-3]\nBlockName=b Nodes=gpu[4-5]\n");
  follow(key, "a hostlist for each rack", {listed});
  follow(key, "{file: topology.conf}", {key + "{file: " + blocks + "}"});
  follow(key, "or to consecutive", {key + "consecutive"});
  follow(key + "gpu*", "its own item of a list", {listed});
  follow(key + "gpu*", "raise fabric.host.per_rack", {key + "gpu*", "fabric.host.per_rack=5"},
         "gpu1,gpu2,gpu3,gpu4,gpu5");
  follow(key + "['gpu[1-3]', 'gpu[3-5]']", "name it in only one", {listed});
  follow(key + "['gpu[3-1]']", "like gpu[01-18,20]", {listed});
  follow(key + "['gpi[1-3]']", "give names like 'gpu", {listed});
  follow(key + "((gpu))*", "one pair of parentheses", {key + "(gpu*)"}, "gpu1 gpu2 gpu3 gpu4 gpu5");
  follow(key + "{file: " + folder.write("t.conf", "SwitchName=s Nodes=gpu[1-5]\n") + "}", "'BlockName=rack1",
         {key + "{file: " + blocks + "}"});
  CHECK_THROWS_WITH(read(yaml, {listed, "fabric.host=dgx-h100"}), has("such as gb200-nvl72"));
  CHECK(size(yaml, {listed, "fabric.host=gb200-nvl72"}).fabric.racks == 2);
  CHECK_THAT(warnings_of(size(yaml, {key + "['gpu[1-3]', 'gpu[5-6]']"})),
             has("that the fabric lacks: 'gpu6'") && has("leaves out 1 host"));
}

TEST_CASE("storage servers run no job, whether or not the scenario names them") {
  const std::string yaml = fault_input("import-storage-runs-jobs/s.yaml");
  const double on_gpus = seconds(
      "fabric: {hosts: 2, host: {gpus: 2, nics: 2, nic_speed: 400G}, switch: qm9700}\n"
      "jobs: [{collective: {op: allreduce, size: 1GiB}}]");
  const ScratchFolder folder;
  const auto file = [&](const std::string& name, const std::string& text) {
    return "fabric.gpu_hosts={file: " + folder.write(name, text) + "}";
  };
  for (const std::string& setting : std::vector<std::string>{
           "seed=1", "fabric.gpu_hosts=gpu*", "fabric.storage_hosts=[array1, array2]",
           file("slurm.conf",
                "GresTypes=gpu\nNodeName=array[1-2] CPUs=8\nNodeName=DEFAULT Gres=gpu:h100:2\n"
                "NodeName=gpu[1-2]\nPartitionName=p Nodes=ALL\n"),
           file("gres.conf", "NodeName=gpu[1-2] Name=gpu File=/dev/nvidia[0-1]\nNodeName=array1 Name=nvme\n"),
           file(
               "nodes",
               "NodeName=array1 Arch=x86_64\n   Gres=(null)\n\nNodeName=a Arch=x86_64\n   Gres=gpu:2(S:0-1)\n"
               "   NodeAddr=a NodeHostName=gpu1\n\nNodeName=gpu2\n   Gres=gpu:2\n")}) {
    CAPTURE(setting);
    CHECK(hosts_of_jobs(yaml, {setting}) == "gpu1,gpu2");
    CHECK_THAT(seconds(yaml, {setting}), near(on_gpus, 0.001));
  }
  CHECK_THAT(warnings_of(size(yaml)),
             has("'array1' and 'array2'") && has("name them all in fabric.gpu_hosts"));
  CHECK(size(yaml, {"fabric.storage_hosts=array*"}).warnings.empty());
  CHECK(size(yaml, {"fabric.gpu_hosts=[array*, gpu*]"}).fabric.hosts == 4);
  CHECK_THROWS_WITH(size(yaml, {"fabric.storage_hosts='*'"}), has("name only the storage servers"));
  CHECK_THAT(warnings_of(size(yaml, {file("partial", "Include more.conf\nNodeName=gpu[1-2]\n")})),
             has("scontrol show nodes"));
}

TEST_CASE("storage is counted, and exports as a kind of its own that reads back") {
  const std::string yaml =
      "fabric: {file: " + fault_input("import-storage-runs-jobs/fabric.txt") + ", storage_hosts: array*}";
  const ScratchFolder folder;
  for (const std::string& same :
       {yaml, "fabric: {file: " + folder.write("f.graphml", export_as("graphml", yaml).text) + "}"}) {
    const FabricSummary fabric = size(same).fabric;
    CHECK((fabric.hosts == 2 && fabric.storage_ports == 4 && fabric.storage_gbps == 4 * 100));
  }
}

TEST_CASE("a host with a dead port stays a host, under the leaves that it still has") {
  const std::string yaml = fault_input("import-host-one-adapter-short/s.yaml");
  CHECK(size(yaml).fabric.gpus == 16);
  CHECK_THAT(warnings_of(size(yaml)), has("'gpu4' has 3"));
  CHECK_THAT(export_as("slurm", yaml).text,
             has("leaf0 Nodes=gpu1,gpu2,gpu3,gpu4\n") && has("leaf1 Nodes=gpu1,gpu2,gpu3,gpu4\n") &&
                 has("leaf2 Nodes=gpu1,gpu2,gpu3\n") && has("leaf3 Nodes=gpu1,gpu2,gpu3,gpu4\n"));
  CHECK_THROWS_WITH(export_as("simai", yaml), has("name only such hosts in 'gpu_hosts'"));
  const std::string whole =
      "fabric: {gpu_hosts: 'gpu[1-3]', file: " + fault_input("import-host-one-adapter-short/fabric.txt") +
      "}";
  CHECK(export_as("simai", whole).text.starts_with("20 4 3 5 "));
}

TEST_CASE("the GPU of a dead NIC shares its neighbor's, and the others keep their rails") {
  // Each GPU of gpu4 gets 50 MB from the same GPU of gpu3. Two share mlx5_3, and only one flow changes rail.
  const ScratchFolder folder;
  const std::string flows =
      folder.write("f.csv", "src,dst,bytes\n8,12,50MB\n9,13,50MB\n10,14,50MB\n11,15,50MB\n");
  const Recording recording = record(fault_input("import-host-one-adapter-short/s.yaml"),
                                     {"network.transport=ideal", "jobs=[{traffic: {file: " + flows + "}}]"});
  for (const Recording::Flow& flow : recording.flows)
    CHECK_THAT(flow.finish, near(flow.destination >= 14 ? 2e-3 : 1e-3, 1e-6));
  double from_spine = 0;
  for (const LinkLoad& link : recording.links) from_spine += link.from == "spine0" ? link.bytes : 0;
  CHECK(from_spine == 50e6);
  CHECK(recording.flows.size() == 4);
}

TEST_CASE("a job runs on the hosts that it names, which no other job takes") {
  const ScratchFolder folder;
  const std::string yaml =
      "fabric: {hosts: 6}\njobs: [{collective: {op: allreduce, size: 1MB}}, {collective: "
      "{op: allreduce, size: 1MB}}]";
  const std::string key = "jobs.1.placement.hosts=";
  for (const std::string& hosts : std::vector<std::string>{
           "host[0,3]", "[host0, HOST3]", "{file: " + folder.write("mpi", "host3 slots=8\nhost0:8\n") + "}",
           "{file: " +
               folder.write("job", "JobId=7 JobName=a b\n   ReqNodeList=(null)\n   NodeList=host[0,3]\n") +
               "}"}) {
    CHECK(hosts_of_jobs(yaml, {key + hosts}) == "host1,host2,host4,host5 host0,host3");
  }
  CHECK_THROWS_WITH(run(yaml, {key + "host0", "jobs.1.collective.ranks=16"}), has("name more hosts"));
  CHECK(run(yaml, {key + "host[0-1]", "jobs.1.collective.ranks=16"}).jobs[1].ranks == 16);
  CHECK_THROWS_WITH(read(yaml, {key + "{file: " + folder.write("none", "# nothing\n") + "}"}),
                    has("a name on each line"));
  CHECK_THROWS_WITH(read("fabric: {gpus: 8}\njobs: [{placement: {hosts: host[0-1]}}]"), has("in quotes"));
  CHECK_THROWS_WITH(read("fabric: {gpus: 8}\njobs: [{placement: {hosts: *0}}]"), has("in quotes"));
}

TEST_CASE("where racks are short of trays, a job takes a rack that holds it") {
  const ScratchFolder folder;
  const std::string yaml = trays(folder, {"a-1/1", "a-3", "b-1", "b-2", "b-3", "c-1", "d-1", "d-2", "d-3"}) +
                           "jobs: [{collective: {op: allreduce, size: 1MB}}]";
  CHECK(hosts_of_jobs(yaml, {"jobs.0.collective.ranks=8"}) == "a-1,a-3");
  CHECK(hosts_of_jobs(yaml, {"jobs.0.collective.ranks=12"}) == "b-1,b-2,b-3");
  CHECK(hosts_of_jobs(yaml, {"jobs.0.placement.gpus_per_domain=8"}) == "a-1,a-3,b-1,b-2,d-1,d-2");
  const std::string blocks = export_as("slurm", yaml).text;
  CHECK(blocks_of(yaml, {"fabric.nvlink_domains={file: " + folder.write("topology.conf", blocks) + "}"}) ==
        "a-1,a-3 b-1,b-2,b-3 c-1 d-1,d-2,d-3");
  const std::string graph =
      "fabric: {file: " + folder.write("f.graphml", export_as("graphml", yaml).text) + "}";
  CHECK(blocks_of(graph, {"fabric.nvlink_domains=(*)-?"}) == "a-1,a-3 b-1,b-2,b-3 c-1 d-1,d-2,d-3");
}

TEST_CASE("the real NDR dump imports as NVL72 racks, and one of them reduces as fast as CoreWeave measured") {
  require_reference("real-fabrics");
  const std::string file = reference("real-fabrics/dgx-ndr.txt.xz");
  const std::string yaml = "fabric: {host: gb200-nvl72, file: " + file + "}\njobs: [" +
                           collective("allreduce", "1GiB", "ranks: 72") + "]";
  const std::string text = read_text_file(file, {});
  const std::regex tray("[ab][0-9]+-p1-dgx-[0-9]+-c[0-9]+");
  const std::set<std::string> named(std::sregex_token_iterator(text.begin(), text.end(), tray), {});
  const std::vector<std::string> hosts = host_names(read(yaml).fabric.hosts_by_site());
  CHECK(std::set(hosts.begin(), hosts.end()) == named);
  const Result result = run(yaml);
  CHECK(result.fabric.racks == 8);
  CHECK_THAT(result.jobs[0].time.seconds(), near(3.11e-3, 0.2));
}

TEST_CASE("Slurm's export has a block for each rack's NVLink domain") {
  const std::string yaml = fault_input("slurm-block-topology/s.yaml");
  CHECK_THAT(export_as("slurm", yaml).text,
             has("\nBlockName=rack0 Nodes=host[0-17]\nBlockName=rack1 Nodes=host[18-35]\nBlockSizes=18\n"));
  CHECK_THAT(export_as("slurm-tree", yaml).text, has("SwitchName=leaf0 Nodes=host[0-31]\n"));
  CHECK_THROWS_WITH(export_as("slurm-block", "tiny"), has("use slurm-tree"));
  CHECK(export_as("slurm-tree", "tiny").text == export_as("slurm", "tiny").text);
}

TEST_CASE("distinct names stay distinct in every export, and stay as they are where the format allows") {
  const std::string yaml = fault_input("export-name-collision/collide.yaml");
  for (const std::string format : {"slurm", "graphml", "dot", "cables"})
    CHECK_THAT(export_as(format, yaml).text, has("gpu_1") && has("gpu-1"));

  const ScratchFolder folder;
  const std::string odd = std::regex_replace(
      trays(folder, {"a-1", "a_1", "a,1", "a[1", "a&1", "=a-1", "a\\1", "a\xC3\xA9", "switch0"}),
      std::regex(", host: .*"), "}");
  for (const auto& [format, file] : {std::pair("graphml", "f.graphml"), {"cables", "f.csv"}}) {
    const FabricSummary again =
        size("fabric: {file: " + folder.write(file, export_as(format, odd).text) + "}").fabric;
    CHECK((again.hosts == 9 && again.switches == 5));
  }
  const std::string drawn = run_checked({"dot", "-Tplain"}, export_as("dot", odd).text).out;
  const Names lines = split(drawn, '\n');
  CHECK(std::ranges::count_if(lines, [](std::string_view line) { return line.starts_with("node "); }) == 14);
  const std::string tree = export_as("slurm", odd).text;
  const Names listed = split(split(std::string_view(tree).substr(tree.find("Nodes=") + 6), '\n')[0], ',');
  CHECK(std::set(listed.begin(), listed.end()).size() == 9);
  CHECK(export_as("frr", odd).files.size() == 5);
}

}  // namespace
}  // namespace closim::tests
