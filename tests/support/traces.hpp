// Short ways to write traces, and the scenarios that replay them.
#pragma once

#include <fmt/core.h>
#include <string>

#include "support/scenarios.hpp"

namespace closim::tests {

inline std::string trace(const std::string& format, const std::string& path, const std::string& more = "",
                         int hosts = 32) {
  return simple(fmt::format("hosts: {}", hosts),
                fmt::format("{{trace: {{format: {}, path: '{}', {}}}}}", format, path, more));
}

// Enough of protobuf to write a trace.
inline std::string varint(std::uint64_t value) {
  return value < 128 ? std::string(1, static_cast<char>(value))
                     : static_cast<char>(value % 128 + 128) + varint(value / 128);
}
inline std::string number(std::uint64_t field, std::uint64_t value) {
  return varint(field * 8) + varint(value);
}
inline std::string sized(const std::string& bytes) { return varint(bytes.size()) + bytes; }
inline std::string part(std::uint64_t field, const std::string& bytes) {
  return varint(field * 8 + 2) + sized(bytes);
}
inline std::string attribute(const std::string& name, std::uint64_t value) {
  return part(10, part(1, name) + number(9, value));
}
inline std::string call(std::uint64_t id, std::uint64_t type, std::uint64_t size, const std::string& group,
                        const std::string& more = "") {
  return sized(number(1, id) + number(3, 7) + attribute("comm_type", type) + attribute("comm_size", size) +
               part(10, part(1, "pg_name") + part(29, group)) + more);
}
inline std::string work_node(std::uint64_t id, std::uint64_t operations, std::uint64_t bytes,
                             const std::string& more = "") {
  return sized(number(1, id) + number(3, 4) + attribute("num_ops", operations) +
               attribute("tensor_size", bytes) + more);
}

}  // namespace closim::tests
