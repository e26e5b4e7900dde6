// Warns of what looks wrong in an imported fabric, such as missing or slow cables and unnamed hosts.
#pragma once

#include "topology/import/inventory.hpp"

namespace closim::inline imports {

void report_anomalies(const Inventory& inventory, const Fabric& fabric, Warnings& warnings);

}  // namespace closim::inline imports
