#define ZLIB_CONST
#include "base/unpacker.hpp"

#include <lzma.h>
#include <zlib.h>
#include <cstdint>

namespace closim {
namespace {

constexpr std::string_view gzip_magic = "\x1F\x8B";
constexpr std::string_view xz_magic =
    "\xFD"
    "7zXZ";
constexpr int gzip_format = 16;
constexpr std::uint64_t most_xz_memory = 1U << 30U;

// zlib's and liblzma's streams name their fields alike.
template <class Stream, class Step>
std::string_view pump(Stream& stream, std::string_view& input, std::span<char> room, const Step& step) {
  stream.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
  stream.avail_in = static_cast<decltype(stream.avail_in)>(input.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(room.data());
  stream.avail_out = static_cast<decltype(stream.avail_out)>(room.size());
  step();
  input.remove_prefix(input.size() - stream.avail_in);
  return {room.data(), room.size() - stream.avail_out};
}

class Gzip final : public Unpacker {
 public:
  Gzip() : status_(inflateInit2(&stream_, MAX_WBITS + gzip_format)) {}
  ~Gzip() override { inflateEnd(&stream_); }

  std::optional<std::string_view> unpack(std::string_view& input, std::span<char> room) override {
    if (status_ == Z_STREAM_END && input.empty()) return std::string_view();
    // Files joined with cat are one file.
    if (status_ == Z_STREAM_END) inflateReset(&stream_);
    const std::string_view plain =
        pump(stream_, input, room, [this] { status_ = inflate(&stream_, Z_NO_FLUSH); });
    return status_ == Z_OK || status_ == Z_STREAM_END ? std::optional(plain) : std::nullopt;
  }

 private:
  z_stream stream_{};
  int status_;
};

class Xz final : public Unpacker {
 public:
  Xz() : status_(lzma_stream_decoder(&stream_, most_xz_memory, LZMA_CONCATENATED)) {}
  ~Xz() override { lzma_end(&stream_); }

  std::optional<std::string_view> unpack(std::string_view& input, std::span<char> room) override {
    if (status_ == LZMA_STREAM_END) return std::string_view();
    const bool last = input.empty();
    const std::string_view plain =
        pump(stream_, input, room, [&] { status_ = lzma_code(&stream_, last ? LZMA_FINISH : LZMA_RUN); });
    return status_ == LZMA_STREAM_END || (status_ == LZMA_OK && !(last && plain.empty()))
               ? std::optional(plain)
               : std::nullopt;
  }

 private:
  lzma_stream stream_ = LZMA_STREAM_INIT;
  lzma_ret status_;
};

}  // namespace

std::unique_ptr<Unpacker> unpacker_for(std::string_view start) {
  if (start.starts_with(gzip_magic)) return std::make_unique<Gzip>();
  if (start.starts_with(xz_magic)) return std::make_unique<Xz>();
  return nullptr;
}

}  // namespace closim
