#include "workloads/collectives/collective_job.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/pair_limit.hpp"
#include "workloads/program/routing_keys.hpp"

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

}  // namespace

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

CollectiveSpec read_collective(Section section, std::uint32_t offered, std::uint32_t gpus_per_domain) {
  const RankGroups groups = read_rank_groups(section);
  const auto unit = static_cast<std::uint32_t>(groups.span());
  section.fill("ranks", std::to_string(std::max(offered / unit, 1U) * unit));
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
  const std::uint64_t peers = peers_at_once(spec.collective, spec.group, gpus_per_domain);
  refuse_too_many_pairs(spec.ranks * peers, section.where("op"),
                        fmt::format("set 'group' to {} or less, or use fewer ranks",
                                    format_count(most_pairs / spec.ranks + 1)));
  return spec;
}

Workload build_workload(const CollectiveSpec& spec, const JobContext& context) {
  Workload workload(context.setting());
  workload.setting.routing = spec.routing;
  workload.setting.routing.shares = skewed_shares(spec.routing.experts, spec.group, spec.skew, context.seed);
  workload.programs.emplace_back().add({.kind = OpKind::collective,
                                        .purpose = Purpose::collective,
                                        .collective = spec.collective,
                                        .size = spec.size});
  workload.program_of.assign(spec.ranks, 0);
  workload.groupings.push_back(
      Grouping::by(spec.ranks, [&](std::uint32_t rank) { return spec.groups().of(rank); }));
  return workload;
}

}  // namespace closim::inline collectives
