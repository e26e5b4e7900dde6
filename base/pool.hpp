// Objects that are reused, and that keep their address and index while they live.
#pragma once

#include "base/ids.hpp"

namespace closim::inline base {

template <class IdType, class T>
class Pool {
 public:
  Pool() = default;
  Pool(Pool&&) noexcept = default;

  // A reused object still holds its old contents, so that its buffers need no new allocation.
  IdType acquire() {
    if (!free_.empty()) {
      const IdType id = free_.back();
      free_.pop_back();
      return id;
    }
    if (made_ % block_size == 0) blocks_.push_back(std::make_unique<Block>());
    return IdType{made_++};
  }
  void release(IdType id) { free_.push_back(id); }

  T& operator[](IdType id) { return (*blocks_[id.value / block_size])[id.value % block_size]; }
  const T& operator[](IdType id) const { return (*blocks_[id.value / block_size])[id.value % block_size]; }
  // Every id given out so far, released or not.
  [[nodiscard]] IdRange<IdType> ids() const { return {IdType{0}, IdType{made_}}; }

 private:
  static constexpr std::uint32_t block_size = 64;
  using Block = std::array<T, block_size>;

  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<IdType> free_;
  std::uint32_t made_ = 0;
};

}  // namespace closim::inline base
