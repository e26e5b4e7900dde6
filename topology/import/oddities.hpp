// Says what looks wrong in an imported fabric.
#pragma once

#include "topology/import/survey.hpp"

namespace closim {

void report_oddities(const Survey& survey, const Fabric& fabric, Warnings& warnings);

}  // namespace closim
