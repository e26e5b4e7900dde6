#include "workloads/program.hpp"

namespace closim {

OpId Program::add(const Op& op, std::span<const OpId> after) {
  const OpId id = entries_.add({op});
  for (const OpId earlier : after) {
    if (!earlier.valid()) continue;
    entries_[earlier].first_arc = arcs_.add({id, entries_[earlier].first_arc});
    ++entries_[id].dependencies;
  }
  if (entries_[id].dependencies == 0) roots_.push_back(id);
  return id;
}

}  // namespace closim
