// The routings by name.
#pragma once

#include <memory>
#include <string>

#include "base/text.hpp"
#include "topology/clos_shape.hpp"
#include "topology/routing/router.hpp"

namespace closim {

struct Routes {
  std::unique_ptr<const Router> router;
  std::string used;        // differs from the request after a fallback
  std::uint32_t lids = 0;  // in the largest subnet; 0 when no subnet manager ran
};

Names routing_names();

// `fabric` must outlive the result.
Routes route(const Fabric& fabric, const ClosShape& shape, std::string_view routing, Warnings& warnings);

}  // namespace closim
