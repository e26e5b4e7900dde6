#include "base/input_file.hpp"

#include <fmt/core.h>

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "base/decompress.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace closim {
namespace {

constexpr std::size_t largest_file = 2'000'000'000;

std::string to_utf8(std::string bytes) {
  const bool little_endian = bytes.starts_with("\xFF\xFE");
  if (little_endian || bytes.starts_with("\xFE\xFF")) {
    std::u16string units;
    for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
      const auto low = static_cast<unsigned char>(bytes[little_endian ? i : i + 1]);
      const auto high = static_cast<unsigned char>(bytes[little_endian ? i + 1 : i]);
      units.push_back(static_cast<char16_t>(high * 256 + low));
    }
    return boost::locale::conv::utf_to_utf<char>(units);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // Terminal captures double the carriage return.
    if (text[i] == '\r' && i + 1 < text.size() &&
        (text[i + 1] == '\n' || text.compare(i + 1, 2, "\r\n") == 0))
      continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, const Location& named_at) {
  const auto refuse = [&](std::string_view problem) {
    return InputError(named_at, fmt::format("cannot read '{}': {}", path.string(), problem));
  };
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& stream = path == "-" ? std::cin : file;
  std::string bytes;
  std::array<char, 1U << 16U> block{};
  while (stream) {
    stream.read(block.data(), block.size());
    bytes.append(block.data(), static_cast<std::size_t>(stream.gcount()));
    if (bytes.size() > largest_file)
      throw refuse(fmt::format("it is over {}; split it", format_bytes(largest_file)));
  }
  if (!stream.eof()) throw refuse(lowercase(std::generic_category().message(errno)) + "; check the path");
  if (is_compressed(bytes)) {
    std::optional<std::string> plain = decompress(bytes, largest_file);
    if (!plain) throw refuse("its compressed data is damaged or cut short; copy the file again");
    if (plain->size() > largest_file)
      throw refuse(fmt::format("it unpacks to over {}; split it", format_bytes(largest_file)));
    bytes = std::move(*plain);
  }
  std::string text = to_utf8(std::move(bytes));
  if (text.find('\0') != std::string::npos) throw refuse("it is not text; save it as UTF-8");
  unify_line_ends(text);
  return text;
}

}  // namespace closim
