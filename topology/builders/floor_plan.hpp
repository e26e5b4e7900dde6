// The machine room: the rack of each host and switch, each rack's position, and so each cable's length.
#pragma once

#include "topology/builders/fabric_spec.hpp"
#include "topology/builders/models.hpp"

namespace closim::inline builders {

using RackId = Id<struct RackTag>;

class FloorPlan {
 public:
  struct Spot {
    std::uint32_t row;  // counted through all halls
    std::uint32_t place;
    SiteId site;
    double x_m;
    double y_m;
  };

  // A leaf whose hosts share a rack goes on top of it, if it fits. Any other switch goes in a network rack in
  // the middle of the hosts below it. Each site starts a hall.
  FloorPlan(const FabricParts& parts, const FabricSpec& spec, const Models& models);

  [[nodiscard]] std::uint32_t network_racks() const { return network_racks_; }
  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  [[nodiscard]] std::uint32_t halls() const { return spots_.back().row / floor_.rows_per_hall + 1; }

  [[nodiscard]] const IdVector<RackId, Spot>& spots() const { return spots_; }
  // Of a switch or an adapter.
  [[nodiscard]] RackId rack_of(NodeId node) const { return rack_of_[node]; }
  // Such as H1-R03-12: its hall, its row there, and its place in the row.
  [[nodiscard]] std::string name(RackId rack) const;
  // Along rows and aisles, in whole meters, unless a graph gives it or it joins two sites.
  [[nodiscard]] std::uint32_t length_m(CableId id, const Cable& cable) const;

  // Adds each cable's propagation delay to the delay of its switches.
  void set_delays(FabricParts& parts, const FabricSpec& spec, const Models& models) const;

 private:
  void place_racks(const IdVector<RackId, SiteId>& sites);

  FloorSpec floor_;
  IdVector<SiteId, double> distances_km_;
  IdVector<CableId, std::uint32_t> given_lengths_m_;
  IdVector<NodeId, RackId> rack_of_;
  IdVector<RackId, Spot> spots_;
  std::uint32_t network_racks_ = 0;
  std::uint32_t rows_ = 0;
};

}  // namespace closim::inline builders
