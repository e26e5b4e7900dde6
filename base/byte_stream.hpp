// Reads a user's file block by block, and unpacks gzip and xz on the way.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string_view>

#include "base/diagnostics.hpp"

namespace closim {

class Unpacker;

class ByteStream {
 public:
  // The path `-` is standard input. Errors point at `named_at`, where the user gave the path.
  ByteStream(std::filesystem::path path, Location named_at, std::uint64_t most_bytes);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  ~ByteStream();

  // Empty at the end. It lasts until the next call.
  std::string_view next_block();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  using Block = std::array<char, 1U << 16U>;

  void refill();
  void keep_within_limits(std::uint64_t bytes) const;

  std::filesystem::path path_;
  Location named_at_;
  std::uint64_t most_bytes_;
  std::uint64_t bytes_ = 0;
  std::uint64_t raw_bytes_ = 0;
  std::ifstream file_;
  Block raw_ = {};
  Block plain_ = {};
  std::string_view unread_;  // of raw_
  std::unique_ptr<Unpacker> unpacker_;
};

}  // namespace closim
