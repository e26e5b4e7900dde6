#include "base/byte_stream.hpp"

#include <fmt/core.h>
#include <cerrno>
#include <iostream>
#include <system_error>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/unpacker.hpp"

namespace closim {

ByteStream::ByteStream(std::filesystem::path path, Location named_at, std::uint64_t most_bytes)
    : path_(std::move(path)), named_at_(std::move(named_at)), most_bytes_(most_bytes) {
  if (path_ != "-") file_.open(path_, std::ios::binary);
  refill();
  unpacker_ = unpacker_for(unread_);
  std::error_code error;
  if (const std::uint64_t size = file_size(path_, error); !error && !unpacker_) keep_within_limits(size);
}

ByteStream::~ByteStream() = default;

void ByteStream::fail(std::string_view problem) const {
  throw InputError(named_at_, fmt::format("cannot read '{}': {}", path_.string(), problem));
}

void ByteStream::refill() {
  std::istream& stream = path_ == "-" ? std::cin : file_;
  stream.read(raw_.data(), static_cast<std::streamsize>(raw_.size()));
  if (!stream && !stream.eof()) fail(lowercase(std::generic_category().message(errno)) + "; check the path");
  unread_ = {raw_.data(), static_cast<std::size_t>(stream.gcount())};
  raw_bytes_ += unread_.size();
}

void ByteStream::keep_within_limits(std::uint64_t bytes) const {
  // A small file must not fill the memory.
  constexpr std::uint64_t always_unpacked = 64'000'000;
  constexpr std::uint64_t highest_ratio = 500;
  if (bytes > most_bytes_)
    fail(fmt::format("it {} over {}; check that it is the right file, or split it",
                     unpacker_ ? "unpacks to" : "is", format_bytes(static_cast<double>(most_bytes_))));
  if (unpacker_ && bytes > always_unpacked && bytes / highest_ratio > raw_bytes_ - unread_.size())
    fail(fmt::format("it unpacks to over {} times its size; if that is right, unpack it first",
                     highest_ratio));
}

std::string_view ByteStream::next_block() {
  std::string_view block;
  for (bool ended = false; block.empty() && !ended;) {
    if (unread_.empty()) refill();
    ended = unread_.empty();
    const auto unpacked = unpacker_ ? unpacker_->unpack(unread_, plain_) : std::exchange(unread_, {});
    if (!unpacked) fail("its compressed data is damaged or cut short; copy the file again");
    block = *unpacked;
  }
  keep_within_limits(bytes_ += block.size());
  return block;
}

}  // namespace closim
