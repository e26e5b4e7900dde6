// Reads a user's text file as UTF-8, with no byte-order mark and with "\n" line ends.
#pragma once

#include "base/byte_stream.hpp"

namespace closim::inline base {

class TextStream {
 public:
  // The arguments are a ByteStream's.
  TextStream(const std::filesystem::path& path, const Location& named_at, std::uint64_t most_bytes)
      : bytes_(path, named_at, most_bytes) {}

  // Some whole lines, or nothing at the end. They are valid until the next call.
  std::string_view next_lines();

  [[nodiscard]] const std::filesystem::path& path() const { return bytes_.path(); }

 private:
  void decode(std::string_view block);

  ByteStream bytes_;
  bool at_start_ = true;
  std::shared_ptr<void> from_utf16_;  // an iconv converter, or null for UTF-8
  std::string undecoded_;             // the start of a UTF-16 character
  std::string unfinished_;            // the start of a line
  std::string lines_;
};

// The most bytes of a YAML file, of a JSON file, and of a table or a dump.
constexpr std::uint64_t largest_document = 8'000'000;
constexpr std::uint64_t largest_json = 100'000'000;
constexpr std::uint64_t largest_table = 2'000'000'000;

std::string read_text_file(const std::filesystem::path& path, const Location& named_at,
                           std::uint64_t most_bytes = largest_table);

// The command line reads any file. `closim serve` reads those in the scenario's folder, or none if it was
// given no scenario file.
enum class FileAccess : std::uint8_t { any, in_folder, none };

struct InputFolder {
  std::filesystem::path path = {};
  FileAccess access = FileAccess::any;

  // Throws an InputError at `named_at` unless the file may be read. Symbolic links are followed first.
  void require_access(const std::filesystem::path& file, const Location& named_at) const;
};

}  // namespace closim::inline base
