// Finds the mig-parted files in a YAML file: the file itself, or the text that a Kubernetes ConfigMap holds
// under `data`. The ConfigMap may be one of several documents, an item of kubectl's List, or a part of Helm's
// values.
#pragma once

#include "base/document.hpp"

namespace closim::inline mig {

// There is at least one. Their values have their lines in the outer file.
std::vector<Value> find_parted_files(const std::string& text, const std::string& source);

}  // namespace closim::inline mig
