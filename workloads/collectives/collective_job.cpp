#include "workloads/collectives/collective_job.hpp"

#include "base/json.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::inline collectives {
namespace {

Names algorithm_choices() {
  Names names = names_of(algorithms());
  names.emplace_back("auto");
  return names;
}

Collective read_algorithm(Section& section) {
  Collective collective{.op = section.choice<CollectiveOp>("op"),
                        .protocol = section.choice<NcclProtocol>("protocol")};
  const std::size_t chosen = section.choice("algorithm");
  if (chosen == algorithms().size()) return collective;
  const Algorithm& algorithm = algorithms()[chosen];
  if (!algorithm.supports(collective.op)) {
    Names others = algorithms_for(collective.op);
    others.emplace_back("auto");
    section.fail("algorithm", fmt::format("{} has no {} algorithm; use {}", name_of(collective.op),
                                          algorithm.name, prose_list(others)));
  }
  if (algorithm.simple_only && collective.protocol < NcclProtocol::simple)
    section.fail("protocol",
                 fmt::format("{} has no low-latency protocol; use simple or auto", algorithm.name));
  collective.algorithm = static_cast<std::uint8_t>(chosen);
  return collective;
}

// Without `experts`, each rank holds one, and a token picks one.
void read_all_to_allv(Section& section, CollectiveSpec& spec) {
  if (section.has("experts") && section.count("experts") > 0) {
    spec.routing = read_token_routing(section);
    if (spec.routing.experts % spec.group != 0)
      section.fail("experts",
                   fmt::format("{} experts cannot be split among {} ranks; give a multiple of that",
                               spec.routing.experts, spec.group));
  } else {
    section.refuse({"top_k", "expert_groups", "top_groups"}, "there are no 'experts' to pick from");
    spec.routing.experts = spec.group;
  }
  spec.collective.returning = section.has("combine") && section.flag("combine");
  spec.skew = section.number("skew");
  if (const double most = 1.0 * spec.routing.experts / spec.routing.top_k; spec.skew > most)
    section.fail("skew",
                 fmt::format("a rank or expert that receives everything gets {:.6g} times the mean; give at "
                             "most that",
                             most));
}

RankGroups read_rank_groups(Section& section) {
  if (!section.has("group")) section.refuse({"stride"}, "without 'group' there is one communicator");
  if (!section.has("stride"))
    section.refuse({"block"}, "without 'stride' all of a group's ranks are consecutive");
  const auto count = [&](std::string_view key) { return section.has(key) ? section.count(key) : 1; };
  const RankGroups groups{count("group"), count("stride"), count("block")};
  if (groups.size % groups.block != 0 || groups.stride % groups.block != 0)
    section.fail("block",
                 fmt::format("a block must divide both 'group' and 'stride'; give {} or a divisor of it",
                             std::gcd(groups.size, groups.stride)));
  if (groups.span() > std::numeric_limits<std::uint32_t>::max())
    section.fail("stride", "these groups reach past the largest fabric; lower 'stride' or 'group'");
  return groups;
}

const Schema& collective_schema() {
  static const Schema schema{
      .name = "collective",
      .keys = with_routing_keys({
          choice_key("op", "",
                     "The exchange to run. In allreduce every GPU gets the sum of all their buffers; in "
                     "alltoall each sends a different piece to every other.",
                     collective_op_names()),
          {"size", Type::size, "",
           "The size of one GPU's whole buffer, as the nccl-tests benchmark counts it, such as 1GiB."},
          {"ranks", Type::count_or_auto, "",
           "How many ranks (processes, one on each GPU) take part. The default is all free GPUs.", 1},
          {"group", Type::count, "",
           "Divides the ranks into groups (communicators) of this size, which each run the collective at the "
           "same time. The default is one group of all.",
           1},
          {"stride", Type::count, "",
           "The distance from one rank of a group to its next: 8 groups ranks 0, 8, 16 and so on, which on "
           "hosts of 8 GPUs share a rail. The default is consecutive ranks.",
           1},
          {"block", Type::count, "",
           "With stride: how many consecutive ranks a group takes at each stride. With stride 8, block 2 "
           "groups ranks 0, 1, 8, 9 and so on. The default is 1.",
           1},
          choice_key("algorithm", "auto",
                     "Who sends to whom: in a ring, for example, each GPU sends to the next. With auto, "
                     "closim picks the fastest of NCCL's algorithms for the size.",
                     algorithm_choices()),
          choice_key("protocol", "auto",
                     "NCCL's protocol: ll has the lowest latency, simple the most bandwidth, and ll128 is "
                     "between. With none, messages are plain, as MPI sends them.",
                     nccl_protocol_names()),
          {"skew", Type::number, "1",
           "For alltoallv: what the busiest rank or expert receives, as a multiple of the mean. 1 is an even "
           "load.",
           1},
          {"combine", Type::flag, "",
           "For alltoallv with `experts`: whether to time the results' return from the experts, instead of "
           "the tokens' trip to them. `size` is one copy of a rank's tokens."},
      })};
  return schema;
}

std::shared_ptr<const Work> read_collective(WorkRequest request) {
  Section& section = request.keys;
  const RankGroups groups = read_rank_groups(section);
  const auto unit = static_cast<std::uint32_t>(groups.span());
  section.fill("ranks", std::to_string(std::max(request.offered / unit, 1U) * unit));
  section.fill("group", std::to_string(section.count("ranks")));
  CollectiveSpec spec{section.count("ranks"), section.count("group"), read_algorithm(section),
                      section.size("size")};
  if (spec.ranks % spec.group != 0) {
    section.fail("group", fmt::format("{} ranks do not divide into groups of {}; change one of the two",
                                      format_count(spec.ranks), format_count(spec.group)));
  }
  spec.stride = groups.stride;
  spec.block = groups.block;
  if (spec.ranks % unit != 0)
    section.fail(
        "stride",
        fmt::format("groups of {} with this stride take {} at a time; give 'ranks' a multiple of that",
                    format_count(spec.group), format_count(unit, "rank")));
  if (spec.collective.op == CollectiveOp::alltoallv) {
    read_all_to_allv(section, spec);
  } else if (section.has("skew")) {
    section.fail("skew", "only alltoallv has a skew; use that, or remove the key");
  } else {
    section.refuse({"experts", "top_k", "expert_groups", "top_groups", "combine"},
                   "only alltoallv sends tokens to experts");
  }
  const std::uint64_t peers =
      peers_at_once(spec.collective, spec.group, request.host.gpus * request.host.per_domain);
  refuse_too_many_pairs(spec.ranks * peers, section.where("op"),
                        fmt::format("set 'group' to {} or less, or use fewer ranks",
                                    format_count(most_pairs / spec.ranks + 1)));
  return collective_work(spec);
}

class CollectiveWork final : public WorkOf<CollectiveSpec> {
 public:
  explicit CollectiveWork(CollectiveSpec given) : WorkOf(std::move(given)) {
    stated_algorithm = spec.collective.algorithm;
  }

  [[nodiscard]] Workload build(const JobContext& context) const override {
    Workload workload(context.setting());
    workload.setting.routing = spec.routing;
    workload.setting.routing.shares =
        skewed_shares(spec.routing.experts, spec.group, spec.skew, context.seed);
    workload.programs.emplace_back().add({.kind = OpKind::collective,
                                          .purpose = Purpose::collective,
                                          .collective = spec.collective,
                                          .size = spec.size});
    workload.program_of.assign(spec.ranks, 0);
    workload.groupings.push_back(
        Grouping::by(spec.ranks, [&](std::uint32_t rank) { return spec.groups().of(rank); }));
    return workload;
  }

  [[nodiscard]] Footprint footprint(std::uint32_t gpus_per_domain, std::uint32_t queue_pairs) const override {
    const std::uint64_t peers = peers_at_once(spec.collective, spec.group, gpus_per_domain);
    return {.flows = static_cast<double>(ranks * std::max<std::uint64_t>(queue_pairs, peers)),
            .all_to_all_ranks = peers_at_once(spec.collective, spec.group, 1) > 0 ? spec.group : 0};
  }

  [[nodiscard]] std::vector<std::uint32_t> group_spans(NvlinkDomain domain) const override {
    if (!domain.is_rack || spec.groups().span() >= ranks) return {};
    return {static_cast<std::uint32_t>(spec.groups().span())};
  }

  [[nodiscard]] JobPart describe(const JobRun& run) const override {
    const Collective& picked = run.workload.programs[0].op(OpId{0}).collective;
    const std::string_view algorithm = algorithms()[picked.algorithm].name;
    const double algbw = run.time > Time{} ? spec.size.real() / run.time.seconds() / 1e9 : 0;
    const double busbw = algbw * bus_factor(picked.op, spec.group);
    return {
        .fields = std::make_shared<const Json>(Json{{"algorithm", algorithm},
                                                    {"protocol", name_of(picked.protocol)},
                                                    {"algbw_gbyte_s", algbw},
                                                    {"busbw_gbyte_s", busbw}}),
        .title = fmt::format("{} ({})", name_of(picked.op), pick_text(algorithm, name_of(picked.protocol))),
        .rates = fmt::format("algorithm bandwidth {:.2f} GB/s, bus bandwidth {:.2f} GB/s", algbw, busbw),
        .remark = explain_bus_bandwidth(busbw, run)};
  }

 private:
  [[nodiscard]] std::string explain_bus_bandwidth(double gbyte_s, const JobRun& run) const {
    const double nic_gbyte_s = run.host.nic_speed.bytes_per_second() * run.host.ports() / run.host.gpus / 1e9;
    std::uint32_t local_peers = 0;
    for (std::uint32_t rank = 1; rank < spec.group; ++rank) {
      const GpuId peer = run.gpus[spec.groups().member_of_first(rank)];
      if (run.fabric.gpus()[peer].domain == run.fabric.gpus()[run.gpus[0]].domain) ++local_peers;
    }
    if (gbyte_s <= nic_gbyte_s * 1.001 || local_peers == 0) return {};
    return fmt::format(
        "Bus bandwidth is above a GPU's NIC rate of {:.4g} GB/s because {} of a rank's {} peers are "
        "local, and NVLink carries their traffic.",
        nic_gbyte_s, format_count(local_peers), format_count(spec.group - 1));
  }
};

}  // namespace

JobKind collective_kind() {
  return {"collective",
          "A job of one collective: an exchange among a whole group of GPUs, such as an all-reduce.",
          collective_schema(), read_collective};
}

std::shared_ptr<const Work> collective_work(CollectiveSpec spec) {
  return std::make_shared<CollectiveWork>(std::move(spec));
}

}  // namespace closim::inline collectives
