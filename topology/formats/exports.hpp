// The formats that a fabric can be written in.
#pragma once

#include <span>
#include <string_view>

#include "topology/formats/export_input.hpp"

namespace closim::inline formats {

struct ExportFormat {
  std::string_view name;
  void (*write)(const ExportInput&, const TextSink&);
  bool many_files = false;
};

std::span<const ExportFormat> export_formats();

}  // namespace closim::inline formats
