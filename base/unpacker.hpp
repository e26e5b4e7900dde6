// Unpacks gzip and xz.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace closim {

class Unpacker {
 public:
  Unpacker() = default;
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  virtual ~Unpacker() = default;

  // Takes some of `input`, which is empty only at the file's end, and returns the part of `room` that it
  // filled. Returns nothing if the data is damaged or cut short.
  virtual std::optional<std::string_view> unpack(std::string_view& input, std::span<char> room) = 0;
};

// Null if a file that starts so is not compressed.
std::unique_ptr<Unpacker> unpacker_for(std::string_view start);

}  // namespace closim
