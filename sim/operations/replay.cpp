// Finds the fabric's parts that a file of failures names.

#include "base/format.hpp"
#include "base/parse_units.hpp"
#include "sim/network/node_finder.hpp"
#include "sim/operations/failure_stream.hpp"
#include "topology/formats/export_input.hpp"
#include "topology/import/host_selection.hpp"

namespace closim::inline operations {
namespace {

bool is_number(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

LinkId find_link(const Fabric& fabric, NodeFinder& nodes, const RecordedFailure& failure) {
  if (is_number(failure.part)) {
    const std::uint64_t id = parse_count(failure.part, failure.where);
    if (id < fabric.links().size() && !fabric.is_nvlink(LinkId{static_cast<std::uint32_t>(id)}) &&
        !failure.port)
      return LinkId{static_cast<std::uint32_t>(id)};
    throw InputError(failure.where, fmt::format("{} is not a link of the fabric; give an id from --links and "
                                                "no port, or a switch or NIC with its port",
                                                id));
  }
  const std::span<const LinkId> links = fabric.links_from(nodes.find({failure.part, failure.where}, false));
  if (!links.empty() && fabric.is_nvlink(links[0]))
    throw InputError(
        failure.where,
        fmt::format("{} has no link of the fabric; name a switch or a NIC, or make the kind host",
                    quote(failure.part)));
  if (!failure.port && links.size() == 1) return links[0];
  for (const LinkId link : links) {
    if (fabric.port(link) == failure.port) return link;
  }
  throw InputError(failure.where,
                   fmt::format("'port' must be one of the {} of {}; number them from 1",
                               format_count(links.size(), "cabled port"), quote(failure.part)));
}

Part find_network_part(const Fabric& fabric, const Parts& parts, NodeFinder& nodes,
                       const RecordedFailure& failure) {
  if (failure.kind == PartKind::network_switch)
    return {failure.kind, nodes.find({failure.part, failure.where}, true).value};
  const std::optional<Part> part = parts.at(failure.kind, find_link(fabric, nodes, failure));
  if (!part)
    throw InputError(failure.where, "this port has a copper cable and no transceiver; make the kind link");
  return *part;
}

// The file's hosts are the fabric's own if any of them has a name or a number that the fabric knows.
class HostFinder {
 public:
  HostFinder(const Fabric& fabric, const FailureFile& file) : hosts_(size32(fabric.hosts())) {
    for (const HostId host : fabric.hosts().ids()) {
      const std::string name = device_name(fabric, fabric.adapter_of(fabric.hosts()[host].endpoints.first));
      spelled_exactly_.emplace(name, host.value);
      numbers_.emplace(spelling(name), host.value);
      numbers_.emplace(std::to_string(host.value), host.value);
    }
    for (const NodeId id : fabric.identities().nodes.ids()) {
      const std::string name = spelling(split(fabric.description(id), ' ').front());
      if (!fabric.is_switch(id) && !fabric.nodes()[id].host.valid() && !numbers_.contains(name))
        without_gpus_.insert(name);
    }
    example_ = device_name(fabric, fabric.adapter_of(EndpointId{0}));
    foreign_ = std::ranges::none_of(file.failures, [&](const RecordedFailure& failure) {
      const std::string name = spelling(failure.part);
      return failure.kind == PartKind::host && (numbers_.contains(name) || without_gpus_.contains(name) ||
                                                is_number(name.substr(name.starts_with("host") ? 4 : 0)));
    });
    if (foreign_) numbers_.clear();
  }

  [[nodiscard]] std::uint32_t foreign_hosts() const { return foreign_ ? size32(numbers_) : 0; }

  // Such as a login node, whose failure costs no job anything.
  [[nodiscard]] bool has_no_gpus(const RecordedFailure& failure) const {
    return failure.kind == PartKind::host && without_gpus_.contains(spelling(failure.part));
  }

  Part find(const RecordedFailure& failure) {
    if (spelled_exactly_.contains(failure.part)) return {PartKind::host, spelled_exactly_[failure.part]};
    const std::string name = spelling(failure.part);
    if (foreign_) numbers_.emplace(name, size32(numbers_));
    if (!numbers_.contains(name))
      throw InputError(
          failure.where,
          fmt::format("the fabric has no host {}; give a name such as '{}', or a number below {}",
                      quote(failure.part), example_, format_count(hosts_)));
    return {PartKind::host, numbers_[name]};
  }

 private:
  static std::string spelling(std::string_view name) { return lowercase(dashed_name(short_host_name(name))); }

  std::uint32_t hosts_;
  std::map<std::string, std::uint32_t> numbers_;
  std::map<std::string, std::uint32_t> spelled_exactly_;
  std::set<std::string> without_gpus_;
  std::string example_;
  bool foreign_ = false;
};

}  // namespace

Replay find_replayed_parts(const Fabric& fabric, const Parts& parts, const FailureSpec& spec,
                           Warnings& warnings) {
  Replay replay;
  if (!spec.file) return replay;
  HostFinder hosts(fabric, *spec.file);
  NodeFinder nodes(fabric);
  Problems problems;
  for (const RecordedFailure& failure : spec.file->failures) {
    if (hosts.has_no_gpus(failure)) continue;
    problems.attempt([&] {
      const Part part = failure.kind == PartKind::host ? hosts.find(failure)
                                                       : find_network_part(fabric, parts, nodes, failure);
      const Duration lasts = failure.lasts.value_or(spec.usual_outage(failure.kind));
      replay.failures.push_back({.at = failure.at, .lasts = lasts, .part = part, .recorded = true});
    });
  }
  problems.raise();
  const std::uint32_t foreign = hosts.foreign_hosts();
  if (foreign > fabric.hosts().size())
    throw InputError({spec.file->path.string(), 1, 1},
                     fmt::format("the file names {}, and the fabric has {}; raise fabric.hosts",
                                 format_count(foreign, "host"), format_count(fabric.hosts().size())));
  replay.foreign_hosts = foreign > 0;
  if (replay.foreign_hosts)
    warnings.add("foreign-hosts",
                 fmt::format("The fabric does not know the names in {}, so each seed puts its {} at random "
                             "among the fabric's {}. A record leaves out the hosts that never failed, so "
                             "give the fabric as many hosts as the record followed.",
                             quote(spec.file->path.filename().string()), format_count(foreign, "host"),
                             format_count(fabric.hosts().size())));
  return replay;
}

}  // namespace closim::inline operations
