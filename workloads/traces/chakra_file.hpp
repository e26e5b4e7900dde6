// Reads one rank's Chakra execution trace, node by node: protobuf messages, each after its length.
#pragma once

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <optional>

#include "base/byte_stream.hpp"
#include "chakra.pb.h"

namespace closim::inline traces {

// The value of a numeric attribute, whichever type it was written in.
std::optional<std::int64_t> number_of(const chakra::Node& node, std::string_view attribute);
// The name of the node's process group, or an empty text.
std::string group_of(const chakra::Node& node);

class ChakraFile : google::protobuf::io::CopyingInputStream {
 public:
  ChakraFile(const std::filesystem::path& path, const Location& named_at, std::uint32_t rank);

  // Returns false at the end. Throws an InputError if the file is empty, damaged or cut short.
  bool next_node(chakra::Node& node);

 private:
  int Read(void* buffer, int size) override;
  bool next_message();
  [[noreturn]] void fail(std::string_view problem) const;

  ByteStream bytes_;
  google::protobuf::io::CopyingInputStreamAdaptor stream_{this};
  std::uint32_t rank_;
  std::string message_;
  std::optional<std::uint64_t> last_id_;
};

}  // namespace closim::inline traces
