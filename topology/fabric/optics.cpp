#include "topology/fabric/optics.hpp"

namespace closim::inline fabric {

const Schema& optics_schema() {
  static const Schema schema{
      .name = "optics",
      .shorthand = "base",
      .catalog = "optics",
      .keys = {
          {"base", &OpticsSpec::name, "dsp",
           "The catalog optics to start from: dsp, lpo or cpo. They supply the keys that you leave out."},
          {"price_share", &OpticsSpec::price_share, required,
           "The price of these optics as a multiple of the cable's `transceiver_usd`: 0.75 is 25% "
           "cheaper.",
           0, 100},
          {"power_share", &OpticsSpec::power_share, required,
           "The power of these optics as a multiple of the cable's `transceiver_w`: 0.55 is 45% less.", 0,
           100},
          {"reach_m", &OpticsSpec::reach_m, "1e9",
           "The reach of these optics, in meters. A longer link takes a module with a DSP instead."},
          {"co_packaged", &OpticsSpec::co_packaged, "false",
           "Whether the optics are built into the device. That end of a link then has no module, and "
           "takes only single-mode fiber."},
      }};
  return schema;
}

}  // namespace closim::inline fabric
