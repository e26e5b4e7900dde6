#include "base/input_file.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <utility>

namespace closim {
namespace {

constexpr std::size_t longest_line = 64'000'000;
constexpr std::size_t unmeasured_text = 32'000'000;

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

void TextStream::decode(std::string_view block) {
  if (!encoding_) {
    encoding_ = block.starts_with("\xFF\xFE")   ? Encoding::utf16_little
                : block.starts_with("\xFE\xFF") ? Encoding::utf16_big
                                                : Encoding::utf8;
    block.remove_prefix(encoding_ != Encoding::utf8 ? 2 : block.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  }
  if (encoding_ == Encoding::utf8) return void(unfinished_ += block);
  undecoded_ += block;
  const std::size_t low = encoding_ == Encoding::utf16_little ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < undecoded_.size(); i += 2) {
    units.push_back(static_cast<char16_t>(static_cast<unsigned char>(undecoded_[i + 1 - low]) * 256 +
                                          static_cast<unsigned char>(undecoded_[i + low])));
  }
  // The first half of a surrogate pair waits for the second.
  if (!units.empty() && units.back() >= 0xD800 && units.back() < 0xDC00) units.pop_back();
  undecoded_.erase(0, 2 * units.size());
  unfinished_ += boost::locale::conv::utf_to_utf<char>(units);
}

std::string_view TextStream::next_lines() {
  std::size_t length = 0;
  for (bool ended = false; length == 0 && !ended;) {
    const std::size_t searched = unfinished_.size();
    const std::string_view block = bytes_.next_block();
    decode(block);
    if (unfinished_.find('\0', searched) != std::string::npos)
      bytes_.fail("it is not text; save it as UTF-8");
    if (searched > longest_line) bytes_.fail("a line is over 64 MB long; check that it is the right file");
    ended = block.empty();
    const std::size_t last_end = std::string_view(unfinished_).substr(searched).rfind('\n');
    length = ended ? unfinished_.size() : last_end == std::string::npos ? 0 : searched + last_end + 1;
  }
  lines_.assign(unfinished_, 0, length);
  unfinished_.erase(0, length);
  unify_line_ends(lines_);
  return lines_;
}

std::string read_text_file(const std::filesystem::path& path, const Location& named_at,
                           std::uint64_t most_bytes) {
  TextStream stream(path, named_at, most_bytes);
  std::string text;
  std::error_code error;
  const std::uint64_t on_disk = file_size(path, error);
  bool measured = false;
  for (std::string_view lines; !(lines = stream.next_lines()).empty();) {
    text += lines;
    // A packed file that grows large is first read to its end, so that one past the limit takes no memory.
    if (text.size() < unmeasured_text || text.size() <= on_disk || std::exchange(measured, true)) continue;
    for (ByteStream bytes(path, named_at, most_bytes); !bytes.next_block().empty();) {
    }
  }
  return text;
}

}  // namespace closim
