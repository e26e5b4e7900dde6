// Decodes one rank's Chakra execution trace, node by node: protobuf messages, each after its length.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_stream.hpp"

namespace closim {

struct ChakraNode {
  enum Type : std::uint8_t {
    invalid,
    metadata,
    memory_load,
    memory_store,
    compute,
    send,
    receive,
    collective
  };

  std::uint64_t id = 0;
  std::string name;
  std::uint64_t type = invalid;
  std::vector<std::uint64_t> control_dependencies;
  std::vector<std::uint64_t> data_dependencies;
  std::uint64_t microseconds = 0;
  std::string input_values;
  std::map<std::string, std::int64_t, std::less<>> numbers;  // the attributes that are one
  std::string group;

  [[nodiscard]] std::optional<std::int64_t> number(std::string_view attribute) const {
    const auto found = numbers.find(attribute);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  }
};

class ChakraFile {
 public:
  ChakraFile(const std::filesystem::path& path, const Location& named_at, std::uint32_t rank);

  // Throws an InputError if the file is damaged or cut short.
  std::optional<ChakraNode> next_node();

 private:
  bool next_message();
  bool has_bytes() { return !block_.empty() || !(block_ = bytes_.next_block()).empty(); }
  [[noreturn]] void fail(std::string_view problem) const;

  ByteStream bytes_;
  std::uint32_t rank_;
  std::string_view block_;
  std::string message_;
  bool first_ = true;
  std::optional<std::uint64_t> last_id_;
};

}  // namespace closim
