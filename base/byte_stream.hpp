// Reads a user's file block by block, and decompresses it if it is gzip or xz.
#pragma once

#include <fstream>

#include "base/diagnostics.hpp"

namespace closim::inline base {

class ByteStream {
 public:
  // The path `-` is standard input. Errors point at `named_at`, where the user gave the path.
  ByteStream(std::filesystem::path path, Location named_at, std::uint64_t most_bytes);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;

  // Returns how many bytes it wrote to `buffer`, which is 0 only at the end of the file.
  std::size_t read(char* buffer, std::size_t size);
  // Empty at the end of the file. It is valid until the next call.
  std::string_view next_block() { return {block_.data(), read(block_.data(), block_.size())}; }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  struct RawSource;

  std::size_t read_raw(char* buffer, std::size_t size);
  void check_size(std::uint64_t bytes) const;

  std::filesystem::path path_;
  Location named_at_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;      // read so far, after decompression
  std::uint64_t raw_bytes_ = 0;  // and before it
  std::ifstream file_;
  std::string peeked_;  // read to learn the format, and not yet passed on
  std::function<std::streamsize(RawSource, char*, std::streamsize)> decompress_;  // null for a plain file
  std::array<char, 1U << 16U> block_ = {};
};

}  // namespace closim::inline base
