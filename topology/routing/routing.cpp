#include "topology/routing/routing.hpp"

#include <array>

#include "topology/routing/clos_router.hpp"
#include "topology/routing/ftree.hpp"
#include "topology/routing/minhop.hpp"
#include "topology/routing/table_router.hpp"

namespace closim {
namespace {

struct Request {
  const Fabric& fabric;
  const ClosShape& shape;
  Warnings& warnings;
};

template <class Engine>
Routes run_subnet_manager(const Fabric& fabric, std::string name, Engine engine) {
  const std::vector<Subnet> subnets = discover_subnets(fabric);
  std::vector<ForwardingTables> tables;
  tables.reserve(subnets.size());
  for (const Subnet& subnet : subnets) tables.push_back(engine(subnet));
  return {std::make_unique<TableRouter>(fabric, subnets, std::move(tables)), std::move(name),
          subnets[0].lids};
}

Routes ecmp(const Request& request) {
  return {std::make_unique<ClosRouter>(request.fabric, request.shape, false), "ecmp"};
}

Routes spray(const Request& request) {
  return {std::make_unique<ClosRouter>(request.fabric, request.shape, true), "spray"};
}

Routes minhop(const Request& request) { return run_subnet_manager(request.fabric, "minhop", route_minhop); }

Routes ftree(const Request& request) {
  const Fabric& fabric = request.fabric;
  if (fabric.tiers() == 1) {
    request.warnings.emplace_back("ftree needs at least two switches, so minhop runs instead, as in OpenSM.");
    return minhop(request);
  }
  return run_subnet_manager(fabric, "ftree", [&](const Subnet& subnet) {
    std::vector<SwitchId> roots;
    for (const SwitchId id : subnet.switches.ids()) {
      if (fabric.nodes()[subnet.switches[id].node].tier + 1U == fabric.tiers()) roots.push_back(id);
    }
    return route_ftree(subnet, roots);
  });
}

struct Routing {
  std::string_view name;
  Routes (*build)(const Request&);
};

constexpr std::array<Routing, 4> routings = {
    {{"ecmp", ecmp}, {"spray", spray}, {"minhop", minhop}, {"ftree", ftree}}};

}  // namespace

Names routing_names() { return names_of(routings); }

Routes route(const Fabric& fabric, const ClosShape& shape, std::string_view routing, Warnings& warnings) {
  return routings.at(find_name(routing, routing_names()).value()).build({fabric, shape, warnings});
}

}  // namespace closim
