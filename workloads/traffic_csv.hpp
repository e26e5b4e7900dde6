// Reads a traffic matrix from CSV: src, dst, bytes and optionally start_s.
#pragma once

#include "workloads/traffic.hpp"

namespace closim {

// Ranks must lie below `ranks`.
std::vector<Message> read_traffic_csv(const std::filesystem::path& path, const Location& named_at,
                                      std::uint32_t ranks, Warnings& warnings);

}  // namespace closim
