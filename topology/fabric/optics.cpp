#include "topology/fabric/optics.hpp"

namespace closim {

const Schema& optics_schema() {
  static const Schema schema{
      .name = "optics",
      .keys =
          {
              {"base", Type::text, "dsp", "The catalog optics that give the keys left out: dsp, lpo or cpo."},
              {"price_share", Type::number, "", "Multiplies the medium's `transceiver_usd`.", 0, 100},
              {"power_share", Type::number, "", "Multiplies the medium's `transceiver_w`.", 0, 100},
              {"reach_m", Type::number, "1e9", "A longer link takes a module with a DSP."},
              {"co_packaged", Type::flag, "false",
               "Whether they are built in. Such an end has no module, and takes only single-mode fiber."},
          },
      .shorthand = "base",
      .catalog = "optics"};
  return schema;
}

OpticsSpec read_optics(Section optics) {
  return {optics.text("base"), optics.number("price_share"), optics.number("power_share"),
          optics.number("reach_m"), optics.flag("co_packaged")};
}

}  // namespace closim
