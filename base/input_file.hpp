// Reads a user's text file as UTF-8, with no byte-order mark and with "\n" line ends.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/byte_stream.hpp"

namespace closim {

class TextStream {
 public:
  // The arguments are a ByteStream's.
  TextStream(const std::filesystem::path& path, const Location& named_at, std::uint64_t most_bytes)
      : bytes_(path, named_at, most_bytes) {}

  // Some whole lines, or nothing at the end. They last until the next call.
  std::string_view next_lines();

  [[nodiscard]] const std::filesystem::path& path() const { return bytes_.path(); }

 private:
  enum class Encoding : std::uint8_t { utf8, utf16_little, utf16_big };

  void decode(std::string_view block);

  ByteStream bytes_;
  std::optional<Encoding> encoding_;
  std::string undecoded_;
  std::string unfinished_;  // the start of a line
  std::string lines_;
};

// The most bytes of a YAML file, and of a table or a dump.
constexpr std::uint64_t largest_document = 8'000'000;
constexpr std::uint64_t largest_table = 2'000'000'000;

std::string read_text_file(const std::filesystem::path& path, const Location& named_at,
                           std::uint64_t most_bytes = largest_table);

}  // namespace closim
