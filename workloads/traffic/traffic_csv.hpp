// Reads a traffic matrix from CSV: src, dst, bytes and optionally start_s.
#pragma once

#include "workloads/traffic/traffic.hpp"

namespace closim::inline traffic {

// Ranks must lie below `ranks`.
std::vector<Message> read_traffic_csv(std::string_view text, const std::filesystem::path& path,
                                      std::uint32_t ranks, Warnings& warnings);

}  // namespace closim::inline traffic
