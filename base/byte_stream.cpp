#include "base/byte_stream.hpp"

#include <boost/iostreams/concepts.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/filter/lzma.hpp>
#include <cerrno>
#include <iostream>
#include <system_error>

#include "base/format.hpp"
#include "base/text.hpp"

namespace closim::inline base {

// The file's own bytes, in the form that Boost's filters read. Boost is used, and not libarchive, because it
// verifies gzip's checksum.
struct ByteStream::RawSource : boost::iostreams::source {
  ByteStream* stream;

  std::streamsize read(char* buffer, std::streamsize size) const {
    const std::size_t count = stream->read_raw(buffer, static_cast<std::size_t>(size));
    return count > 0 ? static_cast<std::streamsize>(count) : EOF;
  }
};

ByteStream::ByteStream(std::filesystem::path path, Location named_at, std::uint64_t most_bytes)
    : path_(std::move(path)), named_at_(std::move(named_at)), most_bytes_(most_bytes) {
  constexpr std::string_view gzip_magic = "\x1F\x8B";
  constexpr std::string_view xz_magic = "\3757zXZ";
  std::error_code error;
  if (const std::uint64_t size = file_size(path_, error); !error) check_size(size);
  if (path_ != "-") file_.open(path_, std::ios::binary);
  peeked_.assign(block_.data(), read_raw(block_.data(), xz_magic.size()));
  const auto use = [this](auto filter) {
    decompress_ = [filter](RawSource source, char* buffer, std::streamsize size) mutable {
      return std::max<std::streamsize>(filter.read(source, buffer, size), 0);
    };
  };
  if (peeked_.starts_with(gzip_magic)) use(boost::iostreams::gzip_decompressor());
  if (peeked_.starts_with(xz_magic)) use(boost::iostreams::lzma_decompressor());
}

void ByteStream::fail(std::string_view problem) const {
  throw InputError(named_at_, fmt::format("cannot read '{}': {}", path_.string(), problem));
}

std::size_t ByteStream::read_raw(char* buffer, std::size_t size) {
  const std::size_t peeked = peeked_.copy(buffer, size);
  peeked_.erase(0, peeked);
  std::istream& stream = path_ == "-" ? std::cin : file_;
  stream.read(buffer + peeked, static_cast<std::streamsize>(size - peeked));
  if (!stream && !stream.eof()) fail(lowercase(std::generic_category().message(errno)) + "; check the path");
  raw_bytes_ += static_cast<std::size_t>(stream.gcount());
  return peeked + static_cast<std::size_t>(stream.gcount());
}

void ByteStream::check_size(std::uint64_t bytes) const {
  // The limit on the compression ratio stops a small file from filling the memory.
  constexpr std::uint64_t highest_ratio = 500;
  constexpr std::uint64_t any_ratio_up_to = 64'000'000;
  if (bytes > most_bytes_)
    fail(fmt::format("it {} over {}; check that it is the right file, or split it",
                     decompress_ ? "decompresses to" : "is", format_bytes(static_cast<double>(most_bytes_))));
  if (decompress_ && bytes > any_ratio_up_to && bytes / highest_ratio > raw_bytes_)
    fail(fmt::format("it decompresses to over {} times its size; if that is right, decompress it first",
                     highest_ratio));
}

std::size_t ByteStream::read(char* buffer, std::size_t size) try {
  const std::size_t count =
      decompress_
          ? static_cast<std::size_t>(decompress_({{}, this}, buffer, static_cast<std::streamsize>(size)))
          : read_raw(buffer, size);
  bytes_ += count;
  check_size(bytes_);
  return count;
} catch (const std::ios::failure& error) {
  constexpr int lzma_memlimit_error = 6;
  const auto* xz = dynamic_cast<const boost::iostreams::lzma_error*>(&error);
  fail(xz != nullptr && xz->error() == lzma_memlimit_error
           ? "its xz dictionary needs over 100 MiB of memory; decompress it first"
           : "its compressed data is damaged or cut short; copy the file again");
}

}  // namespace closim::inline base
