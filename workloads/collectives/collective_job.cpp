#include "workloads/collectives/collective_job.hpp"

#include <fmt/core.h>

#include "base/format.hpp"

namespace closim {
namespace {

// Every pair of an all-to-all is in flight at once.
constexpr std::uint64_t most_pairs = 20'000'000;
constexpr double bytes_per_pair = 500;

Names algorithm_choices() {
  Names names = names_of(algorithms());
  names.emplace_back("auto");
  return names;
}

Collective read_algorithm(Section& section) {
  Collective collective = default_collective(section.choice<CollectiveOp>("op"));
  const std::size_t chosen = section.choice("algorithm");
  if (chosen == algorithms().size()) return collective;
  if (!algorithms()[chosen].supports(collective.op)) {
    section.fail("algorithm",
                 fmt::format("{} has no {} algorithm; use {} or auto", section.text("op"),
                             algorithms()[chosen].name, algorithms()[collective.algorithm].name));
  }
  collective.algorithm = static_cast<std::uint8_t>(chosen);
  return collective;
}

}  // namespace

const Schema& collective_schema() {
  static const Schema schema{
      .name = "collective",
      .keys = {
          choice_key("op", "", "The operation.", collective_op_names()),
          {"size", Type::size, "", "The whole buffer of one rank, as nccl-tests counts it."},
          {"ranks", Type::count_or_auto, "", "The default is all free GPUs.", 1},
          {"group", Type::count, "", "Consecutive ranks in each communicator. The default is all.", 1},
          choice_key("algorithm", "auto", "Auto is direct for alltoall and sendrecv, and ring for the rest.",
                     algorithm_choices()),
      }};
  return schema;
}

CollectiveSpec read_collective(Section section, std::uint32_t offered) {
  const std::uint32_t unit = section.has("group") ? section.count("group") : 1;
  section.fill("ranks", std::to_string(std::max(offered / unit, 1U) * unit));
  section.fill("group", std::to_string(section.count("ranks")));
  const CollectiveSpec spec{section.count("ranks"), section.count("group"), read_algorithm(section),
                            section.size("size")};
  if (spec.ranks % spec.group != 0) {
    section.fail("group", fmt::format("{} ranks do not divide into groups of {}; change one of the two",
                                      format_count(spec.ranks), format_count(spec.group)));
  }
  const std::uint64_t pairs = std::uint64_t{spec.ranks} * (spec.group - 1);
  if (spec.collective.op == CollectiveOp::alltoall && pairs > most_pairs) {
    section.fail("op",
                 fmt::format("this all-to-all is {} flows at once, about {} of memory, and the limit is {} "
                             "flows; set 'group' to {} or less, or use fewer ranks",
                             format_count(pairs), format_bytes(static_cast<double>(pairs) * bytes_per_pair),
                             format_count(most_pairs), format_count(most_pairs / spec.ranks + 1)));
  }
  return spec;
}

Workload build_workload(const CollectiveSpec& spec, const JobContext& /*context*/) {
  Workload workload;
  workload.programs.emplace_back().add({.kind = OpKind::collective,
                                        .purpose = Purpose::collective,
                                        .collective = spec.collective,
                                        .size = spec.size});
  workload.program_of.assign(spec.ranks, 0);
  workload.groupings.push_back(
      Grouping::by(spec.ranks, [&](std::uint32_t rank) { return rank / spec.group; }));
  return workload;
}

}  // namespace closim
