// Sums up an engine's link counters by tier, and finds the hottest links.
#include "sim/analysis/summaries.hpp"

#include "sim/analysis/link_meter.hpp"

namespace closim::inline analysis {
namespace {

constexpr std::size_t hottest_listed = 10;

// The first of the links with the highest utilization.
class BusiestLink {
 public:
  explicit BusiestLink(const LinkMeter& meter) : meter_(meter) {}

  void offer(LinkId link, double bytes) {
    const double utilization = meter_.utilization(link, bytes);
    if (link_.valid() && utilization <= utilization_) return;
    link_ = link;
    bytes_ = bytes;
    utilization_ = utilization;
  }
  [[nodiscard]] std::optional<LinkLoad> load() const {
    return link_.valid() ? std::optional(meter_.load(link_, bytes_)) : std::nullopt;
  }

 private:
  const LinkMeter& meter_;
  LinkId link_;
  double bytes_ = 0;
  double utilization_ = 0;
};

}  // namespace

std::vector<HotLink::Traffic> traffic_on(LinkId link, std::span<const std::string> job_names,
                                         const LinkLoads& loads) {
  std::vector<HotLink::Traffic> traffic;
  for (std::uint32_t index = 0; index < loads.classes.count(); ++index) {
    const double bytes = loads.by_class(link)[index];
    if (bytes == 0) continue;
    const Label label = loads.classes.label(index);
    traffic.push_back(label.job.valid()
                          ? HotLink::Traffic{job_names[label.job.value], name_of(label.purpose), bytes}
                          : HotLink::Traffic{"(other jobs)", "mixed", bytes});
  }
  std::ranges::stable_sort(traffic, std::greater<>(), &HotLink::Traffic::bytes);
  return traffic;
}

std::optional<JobTraffic> traffic_of(const PlacedJob& job, Time time, const RunRecord& record) {
  const Fabric& fabric = record.cluster.fabric();
  const LinkLoads& loads = record.loads.value();
  const std::vector<std::uint32_t> classes = loads.classes.of(job.id);
  if (classes.empty()) return std::nullopt;
  const LinkMeter meter(record, record.ends[job.id.value].start, time);
  BusiestLink of_all(meter);
  BusiestLink of_slowed(meter);
  JobTraffic traffic;
  for (const LinkId link : fabric.links()) {
    double bytes = 0;
    for (const std::uint32_t index : classes) bytes += loads.by_class(link)[index];
    if (bytes == 0 || fabric.is_nvlink(link)) continue;
    traffic.wire_bytes += bytes;
    if (fabric.is_host_link(link))
      (link == up_link(cable_of(link)) ? traffic.sent_bytes : traffic.received_bytes) += bytes;
    of_all.offer(link, bytes);
    if (meter.is_slowed(link)) of_slowed.offer(link, bytes);
  }
  const std::optional<LinkLoad> busiest = of_all.load();
  if (!busiest) return std::nullopt;
  traffic.busiest_link = *busiest;
  traffic.busiest_slowed_link = of_slowed.load();
  return traffic;
}

Congestion summarize_congestion(const RunRecord& record) {
  const Fabric& fabric = record.cluster.fabric();
  const LinkLoads& loads = record.loads.value();
  const Time span = record.span();
  const LinkMeter meter(record);
  // NVLink comes first here, as in the delays.
  std::vector<TierLoad> tiers(fabric.cable_tiers() + 1);
  std::vector<double> capacity(tiers.size());
  std::vector<std::pair<double, LinkId>> loaded;
  for (const LinkId link : fabric.links()) {
    const CableType& type = fabric.type(link);
    const auto place = static_cast<std::size_t>(type.tier - CableType::scale_up);
    const double bytes = meter.bytes(link);
    const double used = meter.utilization(link, bytes);
    tiers[place].bytes += bytes;
    tiers[place].max_utilization = std::max(tiers[place].max_utilization, used);
    capacity[place] += meter.bytes_per_second(link);
    if (bytes > 0 && place > 0) loaded.emplace_back(-used, link);
  }
  const double delay = std::accumulate(loads.delay_s.begin(), loads.delay_s.end(), 0.0);
  for (std::size_t place = 0; place < tiers.size(); ++place) {
    tiers[place].name = place == 0 ? "nvlink" : fabric.cable_tier_name(place - 1);
    if (place > 0) tiers[place].tier = place - 1;
    tiers[place].mean_utilization = utilization_of(tiers[place].bytes, capacity[place], span);
    tiers[place].delay_share = delay > 0 ? loads.delay_s[place] / delay : 0;
  }

  Congestion congestion{{tiers.begin() + 1, tiers.end()}, tiers.front(), {}};
  const auto last = loaded.begin() + static_cast<std::ptrdiff_t>(std::min(hottest_listed, loaded.size()));
  std::partial_sort(loaded.begin(), last, loaded.end());
  std::vector<std::string> job_names;
  for (const PlacedJob& job : record.jobs) job_names.push_back(job.name);
  for (auto entry = loaded.begin(); entry != last; ++entry) {
    congestion.hottest_links.push_back(
        {meter.load(entry->second), traffic_on(entry->second, job_names, loads)});
  }
  congestion.trees = record.totals.trees;
  congestion.packets = record.totals.packets;
  if (const Transport& transport = record.cluster.transport(); transport.is_tcp() && span > Time{}) {
    // Each packet crosses two hosts' links, and costs a core's time at each.
    congestion.tcp_cores_per_host = congestion.tiers[0].bytes / transport.full_packet().real() *
                                    (transport.cpu_time(transport.payload) / span) / size32(fabric.hosts());
  }
  return congestion;
}

}  // namespace closim::inline analysis
