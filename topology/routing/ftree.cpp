#include "topology/routing/ftree.hpp"

#include <algorithm>
#include <map>

#include "base/parallel.hpp"

namespace closim {
namespace {

// The parallel cables between two switches, as the slots at the near end.
struct Bundle {
  SwitchId peer;
  std::vector<Slot> slots;
};

struct TreeSwitch {
  std::vector<Bundle> up;
  std::vector<Bundle> down;
};

IdVector<SwitchId, TreeSwitch> orient(const Subnet& subnet, const std::vector<SwitchId>& roots,
                                      std::vector<SwitchId>& top_down) {
  IdVector<SwitchId, int> rank(subnet.switches.size(), -1);
  top_down = roots;
  for (const SwitchId root : roots) rank[root] = 0;
  IdVector<SwitchId, TreeSwitch> tree(subnet.switches.size());
  for (std::size_t next = 0; next < top_down.size(); ++next) {
    const SwitchId at = top_down[next];
    std::map<SwitchId, std::vector<Slot>> cables;
    for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) cables[trunk.peer].push_back(trunk.slot);
    for (auto& [peer, slots] : cables) {
      if (rank[peer] < 0) {
        rank[peer] = rank[at] + 1;
        top_down.push_back(peer);
      }
      (rank[peer] < rank[at] ? tree[at].up : tree[at].down).push_back({peer, std::move(slots)});
    }
  }
  return tree;
}

// Routes the adapters of one leaf. Read as a mixed-radix number, a host's position picks the parent at each
// tier (destination-mod-k). On a regular tree that is where OpenSM's least-used rule leads, and it lets all
// leaves be routed at once.
class LeafRouter {
 public:
  LeafRouter(const IdVector<SwitchId, TreeSwitch>& tree, SwitchId leaf)
      : tree_(tree), way_down_(tree.size()) {
    std::vector<SwitchId> ancestors = {leaf};
    for (std::size_t next = 0; next < ancestors.size(); ++next) {
      for (const Bundle& up : tree[ancestors[next]].up) {
        if (way_down_[up.peer] != nullptr) continue;
        way_down_[up.peer] = &*std::ranges::find(tree[up.peer].down, ancestors[next], &Bundle::peer);
        ancestors.push_back(up.peer);
      }
    }
  }

  // `radix` is the product of the numbers of parents in the tiers below this switch.
  [[nodiscard]] Slot slot(SwitchId at, std::uint32_t position, std::uint32_t radix) const {
    const std::uint32_t digits = position / radix;
    if (const Bundle* const down = way_down_[at]; down != nullptr)
      return down->slots[digits % down->slots.size()];
    const std::vector<Bundle>& parents = tree_[at].up;
    const Bundle& up = parents[digits % parents.size()];
    return up.slots[digits / parents.size() % up.slots.size()];
  }

 private:
  const IdVector<SwitchId, TreeSwitch>& tree_;
  IdVector<SwitchId, const Bundle*> way_down_;
};

}  // namespace

ForwardingTables route_ftree(const Subnet& subnet, const std::vector<SwitchId>& roots) {
  std::vector<SwitchId> top_down;
  const IdVector<SwitchId, TreeSwitch> tree = orient(subnet, roots, top_down);
  IdVector<SwitchId, std::uint32_t> radix(tree.size(), 1);
  std::ranges::reverse(top_down);
  for (const SwitchId at : top_down) {
    for (const Bundle& up : tree[at].up) radix[up.peer] = radix[at] * size32(tree[at].up);
  }

  // Leaves with fewer hosts are padded, which keeps the rotation in step.
  std::vector<SwitchId> leaves;
  std::uint32_t stride = 0;
  for (const SwitchId id : subnet.switches.ids()) {
    if (!subnet.switches[id].adapters.empty()) leaves.push_back(id);
    stride = std::max(stride, size32(subnet.switches[id].adapters));
  }

  ForwardingTables tables(subnet);
  parallel_for(size32(leaves), [&](std::uint32_t index) {
    const LeafRouter router(tree, leaves[index]);
    for (const SwitchId at : subnet.switches.ids()) {
      std::uint32_t position = index * stride;
      for (const Subnet::Adapter& adapter : subnet.switches[leaves[index]].adapters) {
        tables.set(at, adapter.lid,
                   at == leaves[index] ? adapter.slot : router.slot(at, position++, radix[at]));
      }
    }
  });
  return tables;
}

}  // namespace closim
