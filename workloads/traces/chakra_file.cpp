// Reads one rank's Chakra execution trace, node by node: protobuf messages, each after its length.
#include <google/protobuf/io/coded_stream.h>

#include "workloads/traces/chakra_inputs.hpp"

namespace closim::inline traces {
namespace {

// If a name is given twice, the last counts.
const chakra::Attribute& attribute_of(const chakra::Node& node, std::string_view name) {
  const chakra::Attribute* found = &chakra::Attribute::default_instance();
  for (const chakra::Attribute& attribute : node.attributes()) {
    if (attribute.name() == name) found = &attribute;
  }
  return *found;
}

bool is_metadata(const std::string& message) {
  chakra::Metadata metadata;
  return metadata.ParseFromString(message) && metadata.unknown_fields().empty();
}

}  // namespace

std::optional<std::int64_t> number_of(const chakra::Node& node, std::string_view attribute) {
  const chakra::Attribute& value = attribute_of(node, attribute);
  if (value.value_case() == chakra::Attribute::VALUE_NOT_SET || value.has_as_text()) return std::nullopt;
  // One field is set, and the others read as 0.
  const double real = value.as_double() + value.as_float();
  if (!(real > -9e18 && real < 9e18)) return -1;
  return static_cast<std::int64_t>(real) + value.as_int32() + value.as_int64() + value.as_uint32() +
         value.as_sint32() + value.as_sint64() + value.as_fixed32() + value.as_sfixed32() +
         value.as_sfixed64() + static_cast<std::int64_t>(value.as_uint64() + value.as_fixed64()) +
         (value.as_bool() ? 1 : 0);
}

std::string group_of(const chakra::Node& node) {
  // STAGE's older traces have comm_group.
  std::optional<std::int64_t> number = number_of(node, "pg_name");
  if (!number && !attribute_of(node, "pg_name").has_as_text()) number = number_of(node, "comm_group");
  return number ? std::to_string(*number) : attribute_of(node, "pg_name").as_text();
}

ChakraFile::ChakraFile(const std::filesystem::path& path, const Location& named_at, std::uint32_t rank)
    : bytes_(path, named_at, largest_trace_file), rank_(rank) {}

int ChakraFile::Read(void* buffer, int size) {
  return static_cast<int>(bytes_.read(static_cast<char*>(buffer), static_cast<std::size_t>(size)));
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
  constexpr std::uint64_t longest_message = 1U << 28U;
  // A CodedInputStream stops at 2 GB, so each message has its own.
  google::protobuf::io::CodedInputStream in(&stream_);
  const void* next = nullptr;
  if (int available = 0; !in.GetDirectBufferPointer(&next, &available)) return false;
  std::uint64_t length = 0;
  if (!in.ReadVarint64(&length)) fail("is damaged or cut short");
  if (length > longest_message) fail("is damaged");
  if (!in.ReadString(&message_, static_cast<int>(length))) fail("is cut short");
  return true;
}

bool ChakraFile::next_node(chakra::Node& node) {
  if (!last_id_ && !next_message()) fail("is empty");
  if ((last_id_ || is_metadata(message_)) && !next_message()) return false;
  if (!node.ParseFromString(message_)) fail("is damaged");
  last_id_ = node.id();
  return true;
}

}  // namespace closim::inline traces
