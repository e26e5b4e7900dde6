#include "base/decompress.hpp"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>

#include <array>
#include <cstdint>

namespace closim {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::string_view xz_magic =
    "\xFD"
    "7zXZ";

// zlib's and liblzma's streams name their fields alike. `step` returns whether to go on.
template <class Stream, class Step>
std::string pump(Stream& stream, std::string_view bytes, std::size_t limit, const Step& step) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(bytes.data());
  stream.avail_in = static_cast<decltype(stream.avail_in)>(bytes.size());
  std::string plain;
  std::array<std::uint8_t, 1U << 16U> block{};
  for (bool more = true; more && plain.size() <= limit;) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    more = step();
    plain.append(reinterpret_cast<const char*>(block.data()), block.size() - stream.avail_out);
  }
  return plain;
}

std::optional<std::string> gunzip(std::string_view bytes, std::size_t limit) {
  constexpr int gzip_format = 16;
  z_stream stream{};
  int status = inflateInit2(&stream, MAX_WBITS + gzip_format);
  std::string plain = pump(stream, bytes, limit, [&] {
    status = inflate(&stream, Z_NO_FLUSH);
    // Files joined with cat are one file.
    if (status == Z_STREAM_END && stream.avail_in > 0) status = inflateReset(&stream);
    return status == Z_OK;
  });
  inflateEnd(&stream);
  return status == Z_STREAM_END || status == Z_OK ? std::optional(std::move(plain)) : std::nullopt;
}

std::optional<std::string> unxz(std::string_view bytes, std::size_t limit) {
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder(&stream, limit, LZMA_CONCATENATED);
  std::string plain = pump(stream, bytes, limit, [&] {
    status = lzma_code(&stream, LZMA_FINISH);
    return status == LZMA_OK;
  });
  lzma_end(&stream);
  return status == LZMA_STREAM_END || status == LZMA_OK ? std::optional(std::move(plain)) : std::nullopt;
}

}  // namespace

bool is_compressed(std::string_view bytes) {
  return bytes.starts_with(gzip_magic) || bytes.starts_with(xz_magic);
}

std::optional<std::string> decompress(std::string_view bytes, std::size_t limit) {
  return bytes.starts_with(gzip_magic) ? gunzip(bytes, limit) : unxz(bytes, limit);
}

}  // namespace closim
