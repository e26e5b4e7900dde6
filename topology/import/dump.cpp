#include "topology/import/dump.hpp"

#include "base/assert.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"

namespace closim::inline imports {
namespace {

std::string describe(const DumpBuilder::End& end) {
  return fmt::format("port {} of {}", end.port, quote(end.key));
}

DumpBuilder::End end_of(const DumpBuilder::CableEnd& end) {
  return {fmt::format("0x{:016x}", end.node.guid), end.port};
}

}  // namespace

Lid valid_lid(std::uint64_t lid) {
  return lid >= 1 && lid <= lids_per_subnet ? Lid{static_cast<std::uint32_t>(lid)} : Lid{};
}

Guid guid_from_name(std::string_view name) { return hash_text(0, name) << 8U; }

void DumpBuilder::fail(int line, const std::string& message) const {
  throw InputError({dump_.source, line, 1}, message + "; capture the fabric again, whole");
}

std::pair<Dump::Node&, bool> DumpBuilder::node(const std::string& key) {
  const auto [entry, is_new] = node_of_.try_emplace(key, size32(dump_.nodes));
  if (is_new) dump_.nodes.emplace_back();
  return {dump_.nodes[entry->second], is_new};
}

void DumpBuilder::list_cable(const End& near, const Listing& listing) {
  CLOSIM_ASSERT(node_of_.contains(near.key));
  const int line = listing.line;
  if (near == listing.far) fail(line, describe(near) + " leads to itself");
  const auto [entry, is_new] = listings_.try_emplace(near, listing);
  if (!is_new)
    fail(line, fmt::format("{} was already listed on line {}", describe(near), entry->second.line));
  in_file_order_.push_back(&*entry);
}

void DumpBuilder::join(const std::array<CableEnd, 2>& ends, std::optional<BitRate> speed, int line) {
  for (const std::size_t side : {0U, 1U}) {
    const CableEnd& end = ends.at(side);
    const End near = end_of(end);
    const End far = end_of(ends.at(1 - side));
    const auto [own, is_new] = node(near.key);
    if (is_new) own = end.node;
    if (own.is_switch != end.node.is_switch) fail(line, quote(near.key) + " is both a switch and an adapter");
    own.ports = std::max(own.ports, end.port);
    if (own.is_switch) own.lid = end.lid;
    if (const auto listed = listings_.find(near); listed == listings_.end() || listed->second.far != far)
      list_cable(near, {.far = far, .guid = end.guid, .lid = end.lid, .speed = speed, .line = line});
  }
}

void DumpBuilder::mark_inactive(const CableEnd& end) { inactive_.insert(end_of(end)); }

Dump DumpBuilder::finish() && {
  for (const auto* const entry : in_file_order_) {
    const auto& [near, listing] = *entry;
    const End& far = listing.far;
    const auto found = listings_.find(far);
    if (found == listings_.end())
      fail(listing.line,
           fmt::format("this cable leads to {}, which the file never lists, so the file may be cut short",
                       describe(far)));
    const Listing& back = found->second;
    if (back.far != near)
      fail(listing.line, fmt::format("this cable leads to {}, but line {} joins that to {}", describe(far),
                                     back.line, describe(back.far)));
    if (std::tie(back.line, far) < std::tie(listing.line, near)) continue;
    dump_.cables.push_back({.end = {Dump::Port{node_of_.at(near.key), near.port, listing.guid, listing.lid},
                                    Dump::Port{node_of_.at(far.key), far.port, back.guid, back.lid}},
                            .speed = listing.speed ? listing.speed : back.speed,
                            .active = !inactive_.contains(near) && !inactive_.contains(far)});
  }
  for (Dump::Node& node : dump_.nodes) node.description = valid_utf8(node.description);
  return std::move(dump_);
}

}  // namespace closim::inline imports
