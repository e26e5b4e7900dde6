#include "workloads/traces/chakra_file.hpp"

#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>
#include <algorithm>
#include <bit>
#include <utility>

#include "workloads/traces/trace.hpp"

namespace closim {
namespace {

constexpr std::uint64_t longest_message = 1U << 28U;

enum WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

struct Field {
  std::uint32_t number;
  std::uint32_t wire_type;
  std::uint64_t value = 0;
  std::string_view bytes = {};
};

google::protobuf::io::CodedInputStream decoder(std::string_view bytes) {
  return google::protobuf::io::CodedInputStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                                static_cast<int>(bytes.size()));
}

// Returns false if the message is malformed, or as soon as `visit` does.
template <class Visit>
bool for_each_field(std::string_view message, const Visit& visit) {
  auto in = decoder(message);
  while (in.CurrentPosition() < static_cast<int>(message.size())) {
    const std::uint32_t tag = in.ReadTag();
    Field field{tag >> 3U, tag & 7U};
    std::uint32_t word = 0;
    bool read = field.wire_type == varint ? in.ReadVarint64(&field.value)
                                          : field.wire_type == fixed64 && in.ReadLittleEndian64(&field.value);
    if (field.wire_type == fixed32 && (read = in.ReadLittleEndian32(&word))) field.value = word;
    if (field.wire_type == delimited && in.ReadVarint32(&word)) {
      field.bytes = message.substr(static_cast<std::size_t>(in.CurrentPosition()), word);
      read = field.bytes.size() == word && in.Skip(static_cast<int>(word));
    }
    if (!read || field.number == 0 || !visit(field)) return false;
  }
  return true;
}

// Repeated numbers come one to a field, or packed into one.
bool append_numbers(const Field& field, std::vector<std::uint64_t>& numbers) {
  if (field.wire_type != delimited) numbers.push_back(field.value);
  for (auto in = decoder(field.bytes); in.CurrentPosition() < static_cast<int>(field.bytes.size());) {
    if (!in.ReadVarint64(&numbers.emplace_back())) return false;
  }
  return true;
}

// The field's number tells the value's type.
std::int64_t attribute_number(const Field& field) {
  const auto whole = [](double number) {
    return number > -9e18 && number < 9e18 ? static_cast<std::int64_t>(number) : -1;
  };
  switch (field.number) {
    case 3: return whole(std::bit_cast<double>(field.value));
    case 5: return whole(std::bit_cast<float>(static_cast<std::uint32_t>(field.value)));
    case 15:
    case 17: return static_cast<std::int64_t>((field.value >> 1U) ^ (0 - (field.value & 1U)));
    case 23: return static_cast<std::int32_t>(field.value);
    default: return static_cast<std::int64_t>(field.value);
  }
}

bool read_attribute(std::string_view message, ChakraNode& node) {
  constexpr std::uint32_t text_field = 29;
  std::string name;
  std::string_view text;
  std::optional<std::int64_t> number;
  const bool read = for_each_field(message, [&](const Field& field) {
    if (field.number == 1) name = field.bytes;
    if (field.number == text_field) text = field.bytes;
    if (field.wire_type != delimited) number = attribute_number(field);
    return true;
  });
  if (name == "pg_name") node.group = number ? std::to_string(*number) : std::string(text);
  if (number) node.numbers[name] = *number;
  return read;
}

bool read_node(std::string_view message, ChakraNode& node) {
  return for_each_field(message, [&](const Field& field) {
    switch (field.number) {
      case 1: node.id = field.value; return field.wire_type == varint;
      case 2: node.name = field.bytes; return field.wire_type == delimited;
      case 3: node.type = field.value; return field.wire_type == varint;
      case 4: return append_numbers(field, node.control_dependencies);
      case 5: return append_numbers(field, node.data_dependencies);
      case 7: node.microseconds = field.value; return true;
      case 8:
        return for_each_field(field.bytes, [&](const Field& part) {
          if (part.number == 1) node.input_values = part.bytes;
          return true;
        });
      case 10: return read_attribute(field.bytes, node);
      default: return true;
    }
  });
}

// The file's metadata holds only a version and attributes. Older files start with a node.
bool is_file_metadata(std::string_view message) {
  return for_each_field(message,
                        [](const Field& field) { return field.number <= 2 && field.wire_type == delimited; });
}

}  // namespace

ChakraFile::ChakraFile(const std::filesystem::path& path, const Location& named_at, std::uint32_t rank)
    : bytes_(path, named_at, largest_trace_file), rank_(rank) {
  if (!has_bytes()) fail("is empty");
}

void ChakraFile::fail(std::string_view problem) const {
  throw InputError(
      {bytes_.path().string()},
      fmt::format("rank {}, {}: the file {}; copy it again, and check that it is a Chakra .et file and not "
                  "PyTorch's JSON",
                  rank_, last_id_ ? fmt::format("after node {}", *last_id_) : "before its first node",
                  problem));
}

bool ChakraFile::next_message() {
  if (!has_bytes()) return false;
  std::uint64_t length = 0;
  for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    if (!has_bytes()) fail("is cut short");
    byte = static_cast<unsigned char>(block_.front());
    block_.remove_prefix(1);
    length |= std::uint64_t{byte & 0x7FU} << shift;
    if (length > longest_message || shift > 28) fail("is damaged");
  }
  for (message_.clear(); message_.size() < length;) {
    if (!has_bytes()) fail("is cut short");
    const std::string_view part = block_.substr(0, length - message_.size());
    message_ += part;
    block_.remove_prefix(part.size());
  }
  return true;
}

std::optional<ChakraNode> ChakraFile::next_node() {
  if (!next_message() || (std::exchange(first_, false) && is_file_metadata(message_) && !next_message()))
    return std::nullopt;
  ChakraNode node;
  if (!read_node(message_, node)) fail("is damaged");
  last_id_ = node.id;
  return node;
}

}  // namespace closim
