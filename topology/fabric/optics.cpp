#include "topology/fabric/optics.hpp"

namespace closim::inline fabric {

const Schema& optics_schema() {
  static const Schema schema{
      .name = "optics",
      .keys =
          {
              {"base", Type::text, "dsp",
               "The catalog optics to start from: dsp, lpo or cpo. They supply the keys that you leave out."},
              {"price_share", Type::number, "",
               "The price of these optics as a multiple of the cable's `transceiver_usd`: 0.75 is 25% "
               "cheaper.",
               0, 100},
              {"power_share", Type::number, "",
               "The power of these optics as a multiple of the cable's `transceiver_w`: 0.55 is 45% less.", 0,
               100},
              {"reach_m", Type::number, "1e9",
               "The reach of these optics, in meters. A longer link takes a module with a DSP instead."},
              {"co_packaged", Type::flag, "false",
               "Whether the optics are built into the device. That end of a link then has no module, and "
               "takes only single-mode fiber."},
          },
      .shorthand = "base",
      .catalog = "optics"};
  return schema;
}

OpticsSpec read_optics(Section optics) {
  return {optics.text("base"), optics.number("price_share"), optics.number("power_share"),
          optics.number("reach_m"), optics.flag("co_packaged")};
}

}  // namespace closim::inline fabric
