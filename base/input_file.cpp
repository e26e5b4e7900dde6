#include "base/input_file.hpp"

#include <iconv.h>
#include <cerrno>

namespace closim::inline base {
namespace {

constexpr std::size_t longest_line = 64'000'000;
constexpr std::size_t largest_unchecked_text = 32'000'000;

void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // A capture of a terminal session ends its lines in "\r\r\n".
    if (text[i] == '\r' && i + 1 < text.size() &&
        (text[i + 1] == '\n' || text.compare(i + 1, 2, "\r\n") == 0))
      continue;
    text[kept] = text[i] == '\r' ? '\n' : text[i];
    ++kept;
  }
  text.resize(kept);
}

}  // namespace

void TextStream::decode(std::string_view block) {
  if (at_start_) {
    at_start_ = false;
    if (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")) {
      iconv_t converter = iconv_open("UTF-8", "UTF-16");
      if (reinterpret_cast<std::intptr_t>(converter) == -1) bytes_.fail("it is UTF-16; save it as UTF-8");
      from_utf16_.reset(converter, iconv_close);
    }
    if (block.starts_with("\xEF\xBB\xBF")) block.remove_prefix(3);
  }
  if (!from_utf16_) {
    unfinished_ += block;
    return;
  }
  undecoded_ += block;
  std::string text(2 * undecoded_.size(), '\0');
  auto [in, in_left] = std::pair(undecoded_.data(), undecoded_.size());
  auto [out, out_left] = std::pair(text.data(), text.size());
  // Half a surrogate pair is no character, and is skipped.
  for (; iconv(from_utf16_.get(), &in, &in_left, &out, &out_left) != 0 && errno == EILSEQ; in += 2)
    in_left -= 2;
  undecoded_.erase(0, undecoded_.size() - in_left);
  unfinished_.append(text.data(), out);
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
  bool size_checked = false;
  for (std::string_view lines = stream.next_lines(); !lines.empty(); lines = stream.next_lines()) {
    text += lines;
    // Decompress a large file once without keeping it, so that one over the limit fails before it fills
    // memory.
    if (text.size() < largest_unchecked_text || text.size() <= on_disk || size_checked) continue;
    size_checked = true;
    for (ByteStream bytes(path, named_at, most_bytes); !bytes.next_block().empty();) {
    }
  }
  return text;
}

void InputFolder::require_access(const std::filesystem::path& file, const Location& named_at) const {
  if (access == FileAccess::any) return;
  if (access == FileAccess::none)
    throw InputError(
        named_at,
        "the explorer was started with no scenario file, so it reads no files; save this scenario "
        "beside its files, and start 'closim serve' with it");
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(file, error);
  const std::filesystem::path folder = canonical(path);
  if (error || std::ranges::mismatch(folder, real).in1 != folder.end())
    throw InputError(named_at,
                     "the explorer reads no file outside the scenario's folder; copy this one into it");
}

}  // namespace closim::inline base
