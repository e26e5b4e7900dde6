// The `faults` part of a scenario.
#include "sim/network/faults.hpp"

namespace closim::inline network {
namespace {

const Schema link_schema{
    .name = "link",
    .shorthand = "id",
    .keys = {
        {"id", Type::count, "", "A link's id, as --links and the report give it. Both directions fail.", 0,
         4e9},
        {"from", Type::text, "", "In place of an id: the switch, NIC or GPU at one end, by name or GUID."},
        {"to", Type::text, "", "With `from`: what is at the link's other end, by name or GUID."},
        {"cables", Type::count_or_auto, "",
         "How many of the parallel cables between `from` and `to` fail. The default is all.", 1},
        {"cable", &FaultSpec::cable, "",
         "In place of `cables`: which one of the parallel cables fails, counted from 0.", 0, 1e6},
    }};

void read_link(Section link, FaultSpec& spec) {
  if (link.one_of({"id", "from"}) == "id") {
    spec.link = link.count("id");
    if (link.has("to") || link.has("cables") || link.has("cable"))
      link.fail("id", "an id names one cable; remove 'to', 'cable' and 'cables'");
    return;
  }
  for (const std::string_view end : {"from", "to"}) spec.names.push_back({link.text(end), link.where(end)});
  if (!link.is_open("cables")) spec.cables = link.count("cables");
  link.read(spec);
  if (spec.cable && spec.cables)
    link.fail("cable", "'cable' picks one and 'cables' counts them; keep one of the two");
}

}  // namespace

const Schema& fault_schema() {
  static const Schema schema{
      .name = "fault",
      .keys = {
          section_key("link", "",
                      "The link that fails, by its id or its two ends, such as {from: leaf0, to: spine0}.",
                      link_schema),
          {"switch", Type::text, "", "The switch that fails, by name or GUID. All its cables fail."},
          {"random_links", Type::share, "",
           "Fails this share of the cables between switches, such as 1%. The scenario's seed picks them."},
          {"random_switches", Type::share, "",
           "Fails this share of the switches above the leaves, picked at random."},
          {"stuck_nic", Type::text, "",
           "A NIC that stops taking packets while its link stays up, such as host3/nic0. On a lossless "
           "fabric its "
           "switch holds them, and pauses spread. It needs `until`, when a watchdog or an operator ends "
           "that."},
          {"tier", &FaultSpec::tier, "",
           "Limits random_links or random_switches to one tier: 1 is the spines, or the cables up to them.",
           1, 250},
          {"speed", &FaultSpec::speed, Type::share, "0",
           "The share of its speed that a faulty cable keeps: 50% halves it, and 0 takes it down."},
          {"at", &FaultSpec::from, "0", "When the fault strikes. At 0, routing knows of it from the start."},
          {"until", &FaultSpec::until, "", "When the fault is repaired. The default is never."},
      }};
  return schema;
}

FaultSpec read_fault(Section section) {
  const Names targets = {"link", "switch", "random_links", "random_switches", "stuck_nic"};
  const std::string_view key = section.one_of(targets);
  FaultSpec spec;
  spec.target = static_cast<FaultSpec::Target>(find_name(key, targets).value());
  spec.where = section.where(key);
  if (key == "link") read_link(section.section("link"), spec);
  if (key == "switch" || key == "stuck_nic") spec.names.push_back({section.text(key), spec.where});
  if (key.starts_with("random")) {
    spec.share = section.number(key);
  } else if (section.has("tier")) {
    section.fail("tier", fmt::format("'tier' narrows a random draw, and '{}' is none; remove it", key));
  }
  section.read(spec);
  if (key == "stuck_nic" && spec.until == Time::never())
    section.fail(
        key, "nothing that waits for this NIC would ever end; add 'until', such as 200ms for a PFC watchdog");
  if (key == "stuck_nic" && spec.speed > 0)
    section.fail("speed", "a stuck NIC takes nothing; remove 'speed', or slow its cable with 'link'");
  if (spec.until <= spec.from)
    section.fail("until", "the repair must come after the fault; make 'until' later than 'at'");
  return spec;
}

}  // namespace closim::inline network
