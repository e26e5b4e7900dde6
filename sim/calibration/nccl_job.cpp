// The job that an nccl-tests log ran: its ranks, their hosts and their communicators. The list of devices
// gives them, and the ratio of bus to algorithm bandwidth checks that list, or stands in for it.

#include "sim/calibration/nccl_log.hpp"

namespace closim::inline calibration {
namespace {

constexpr std::uint32_t most_ratio_ranks = 10'000'000;

bool reduces(CollectiveOp op) {
  return op == CollectiveOp::allreduce || op == CollectiveOp::reduce || op == CollectiveOp::reducescatter;
}

const BusRatio& ratio_for(const NcclTest& test, CollectiveOp op) {
  return op == CollectiveOp::allgather || op == CollectiveOp::reducescatter ? test.gather_ratio : test.ratio;
}

// The fewest ranks for which `holds` is true, if it is then true for all larger numbers.
std::uint32_t fewest_ranks(const std::function<bool(std::uint32_t)>& holds) {
  std::uint32_t low = 1;
  for (std::uint32_t high = most_ratio_ranks + 1; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

Names ops_that_fit(const NcclTest& test, std::optional<std::uint32_t> ranks) {
  Names names;
  for (std::size_t index = 0; index < collective_op_names().size(); ++index) {
    const auto op = static_cast<CollectiveOp>(index);
    const RankRange range = ranks_by_ratio(test, op);
    if (ranks ? range.holds(*ranks) : !range.empty()) names.push_back(name_of(op));
  }
  return names;
}

// A device's place among the simulated ranks, which fill one host after another.
struct PlacedDevice {
  std::uint32_t rank;
  std::uint32_t host;
  std::uint32_t group;
};

// Hosts are numbered as they appear. Containers may all have one name, and then a GPU that comes again is on
// the next host.
std::vector<PlacedDevice> number_hosts(const NcclTest& test) {
  std::map<std::string_view, std::uint32_t> hosts;
  std::set<std::string_view> addresses;
  for (const auto& [rank, device] : test.devices) {
    hosts.try_emplace(device.host, size32(hosts));
    addresses.insert(device.address);
  }
  const bool one_name = hosts.size() == 1 && addresses.size() > 1;
  std::map<std::string_view, std::uint32_t> uses;
  std::vector<PlacedDevice> devices;
  devices.reserve(test.devices.size());
  for (const auto& [rank, device] : test.devices) {
    devices.push_back({rank, one_name ? uses[device.address] : hosts[device.host], device.group});
    if (one_name) ++uses[device.address];
  }
  return devices;
}

// A launcher may deal ranks out to the hosts in turn.
void order_by_host(std::vector<PlacedDevice>& devices, LoggedJob& job) {
  std::ranges::stable_sort(devices, {}, &PlacedDevice::host);
  std::vector<std::uint32_t> on_host(devices.back().host + 1);
  for (std::uint32_t rank = 0; rank < devices.size(); ++rank) {
    devices[rank].rank = rank;
    ++on_host[devices[rank].host];
  }
  const std::uint32_t most = std::ranges::max(on_host);
  job.gpus_per_host = most;
  job.even = std::ranges::count(on_host, most) + 1 >= std::ssize(on_host);
}

// A part of the list shows it only if it has the end of the first host and the start of the second.
std::optional<std::uint32_t> first_host_size(const std::vector<PlacedDevice>& devices) {
  const auto next = std::ranges::find(devices, 1U, &PlacedDevice::host);
  if (next == devices.end() || devices.front().rank > 0 || next[-1].rank + 1 != next->rank ||
      std::ranges::count(next, devices.end(), 0U, &PlacedDevice::host) > 0)
    return std::nullopt;
  return next->rank;
}

// The first group's blocks give the pattern, which every device must then follow.
std::optional<RankGroups> find_groups(const std::vector<PlacedDevice>& devices, std::uint32_t size) {
  CLOSIM_ASSERT(!devices.empty() && size > 0);
  const std::uint32_t first = devices.front().group;
  const auto other =
      std::ranges::find_if(devices, [&](const PlacedDevice& each) { return each.group != first; });
  if (other == devices.end()) return RankGroups{size};
  const auto again = std::ranges::find(other, devices.end(), first, &PlacedDevice::group);
  RankGroups groups{size};
  if (other->rank < size) {
    if (again == devices.end()) return std::nullopt;
    groups = {.size = size, .stride = again->rank, .block = other->rank};
  }
  if (size % groups.block != 0 || groups.stride % groups.block != 0 || groups.span() > most_ratio_ranks)
    return std::nullopt;
  std::map<std::uint32_t, std::uint32_t> logged_by_pattern;
  std::set<std::uint32_t> logged;
  for (const PlacedDevice& device : devices) {
    if (logged_by_pattern.try_emplace(groups.of(device.rank), device.group).first->second != device.group)
      return std::nullopt;
    logged.insert(device.group);
  }
  return logged.size() == logged_by_pattern.size() ? std::optional(groups) : std::nullopt;
}

// With many ranks the ratio leaves a range, in which the expected job or one of whole hosts is the likely
// one.
std::optional<std::uint32_t> settle_ranks(RankRange range, std::optional<ExpectedJob> expected) {
  if (range.least == range.most) return range.least;
  if (range.empty() || !expected) return std::nullopt;
  if (range.holds(expected->ranks)) return expected->ranks;
  CLOSIM_ASSERT(expected->gpus_per_host > 0);
  const std::uint32_t hosts = divide_up(range.least, expected->gpus_per_host);
  return hosts == range.most / expected->gpus_per_host ? std::optional(hosts * expected->gpus_per_host)
                                                       : std::nullopt;
}

void add_groups(const std::vector<PlacedDevice>& devices, LoggedJob& job) {
  const std::optional<RankGroups> groups = find_groups(devices, job.groups.size);
  job.strided = groups.has_value();
  if (groups) {
    const std::uint32_t listed = job.ranks;
    job.groups = *groups;
    job.ranks = static_cast<std::uint32_t>(divide_up<std::uint64_t>(listed, groups->span()) * groups->span());
    job.whole_list = job.whole_list && job.ranks == listed;
    if (job.gpus_per_host) job.members_per_host = groups->members_before(*job.gpus_per_host);
  } else if (job.gpus_per_host) {
    job.members_per_host = std::ranges::count_if(devices, [&](const PlacedDevice& each) {
      return each.host == devices.front().host && each.group == devices.front().group;
    });
  }
}

constexpr std::string_view drop_rank_flags = "remove --ranks, and any --set of the job's ranks or groups";

std::string ratio_fix(const NcclTest& test, CollectiveOp op, const std::optional<LoggedJob>& logged) {
  const RankRange range = ranks_by_ratio(test, op);
  const std::optional<std::uint32_t> listed =
      logged && logged->whole_list ? std::optional(logged->groups.size) : std::nullopt;
  if (listed && range.holds(*listed)) return std::string(drop_rank_flags);
  std::vector<std::string> fixes;
  if (const Names others = ops_that_fit(test, listed);
      test.name.empty() && !others.empty() && (listed || range.empty()))
    fixes.push_back(fmt::format("ask for the operation that it ran, which may be {}", prose_list(others)));
  // rccl-tests prints no Group column.
  if (!range.empty() && (!listed || range.most < *listed))
    fixes.push_back(fmt::format(
        "it fits {} in a communicator, so give the --ranks and --gpus-per-host of one", range.text()));
  return fixes.empty() ? "give the log as the test printed it"
                       : fmt::format("{}", fmt::join(fixes, "; or else "));
}

std::string ratio_problem(const NcclTest& test, CollectiveOp op, std::uint32_t ranks) {
  if (test.no_reduction && reduces(op))
    return fmt::format("the log's redop is none, and {} reduces", name_of(op));
  const BusRatio& ratio = ratio_for(test, op);
  return fmt::format(
      "the log's bus bandwidth is {:.4f} times its algorithm bandwidth, and {} over {} gives {:.4f}",
      std::isfinite(ratio.most) ? (ratio.least + ratio.most) / 2 : ratio.least, name_of(op),
      format_count(ranks, "rank"), bus_factor(op, ranks));
}

}  // namespace

std::string RankRange::text() const {
  if (least == most) return format_count(least, "rank");
  return most == most_ratio_ranks ? format_count(least, "rank") + " or more"
                                  : fmt::format("{} to {} ranks", format_count(least), format_count(most));
}

RankRange ranks_by_ratio(const NcclTest& test, CollectiveOp op) {
  if (test.no_reduction && reduces(op)) return {};
  const BusRatio& ratio = ratio_for(test, op);
  return {fewest_ranks([&](std::uint32_t ranks) { return bus_factor(op, ranks) >= ratio.least; }),
          fewest_ranks([&](std::uint32_t ranks) { return bus_factor(op, ranks) > ratio.most; }) - 1};
}

std::optional<LoggedJob> logged_job(const NcclTest& test, CollectiveOp op,
                                    std::optional<ExpectedJob> expected) {
  RankRange range = ranks_by_ratio(test, op);
  if (test.devices.empty()) {
    const std::optional<std::uint32_t> ranks = settle_ranks(range, expected);
    return ranks ? std::optional(LoggedJob{*ranks, {*ranks}}) : std::nullopt;
  }
  std::vector<PlacedDevice> devices = number_hosts(test);
  const auto in_first =
      static_cast<std::uint32_t>(std::ranges::count(devices, devices.front().group, &PlacedDevice::group));
  LoggedJob job{devices.back().rank + 1, {in_first}};
  const bool skips_ranks = job.ranks > devices.size();
  // A ratio that needs more ranks shows that the list is cut, unless it is another operation's.
  const bool too_few = !range.empty() && range.least > in_first &&
                       (in_first == 1 || !test.name.empty() || ops_that_fit(test, in_first).empty());
  job.whole_list = !skips_ranks && !too_few;
  if (job.whole_list) {
    order_by_host(devices, job);
  } else {
    job.gpus_per_host = first_host_size(devices);
    if (expected) expected->gpus_per_host = job.gpus_per_host.value_or(expected->gpus_per_host);
    const bool split = in_first < devices.size();
    range.least = std::max(range.least, split ? in_first : job.ranks);
    // An excerpt that skips ranks keeps the last.
    if (skips_ranks && !split && range.holds(job.ranks)) range.most = job.ranks;
    const std::optional<std::uint32_t> size = settle_ranks(range, split ? std::nullopt : expected);
    if (!size) return std::nullopt;
    job.groups = {*size};
  }
  add_groups(devices, job);
  return job;
}

std::string contradiction(const NcclTest& test, const std::optional<LoggedJob>& logged,
                          const CollectiveSpec& simulated, std::uint32_t gpus_per_host) {
  const CollectiveOp op = simulated.collective.op;
  const RankRange range = ranks_by_ratio(test, op);
  if (!range.holds(simulated.group))
    return ratio_problem(test, op, simulated.group) + "; " + ratio_fix(test, op, logged);
  if (!logged || !range.holds(logged->groups.size)) return {};
  if (logged->whole_list ? simulated.group != logged->groups.size : simulated.group < logged->groups.size)
    return fmt::format("the log lists {}, and the job has {}; {}", logged->groups.text(logged->ranks),
                       simulated.groups().text(simulated.ranks), drop_rank_flags);
  if (!logged->even)
    return "the log's hosts run unequal numbers of ranks, and the job's do not; run the test with as many on "
           "each";
  const std::uint32_t members = simulated.groups().members_before(gpus_per_host);
  if (logged->members_per_host.value_or(members) == members) return {};
  return fmt::format(
      "the log has {} of a communicator on each host, and the job has {}; remove --gpus-per-host, and "
      "give the scenario the log's kind of host",
      format_count(*logged->members_per_host, "rank"), members);
}

}  // namespace closim::inline calibration
