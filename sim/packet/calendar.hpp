// Holds events until their window. They stay in the blocks that they were written to, and only the blocks
// change hands.
#pragma once

#include <mutex>

#include "sim/packet/packet.hpp"

namespace closim::packet {

using Window = std::int64_t;

class Calendar {
 public:
  static constexpr std::uint32_t block_size = 32;
  struct Block {
    Block* next = nullptr;
    std::uint32_t size = 0;
    std::array<Event, block_size> events;
  };
  struct Bucket {
    std::array<Block*, PartitionSet::capacity> blocks = {};
    PartitionSet partitions;
    std::size_t block_count = 0;
  };
  static constexpr Window no_window = std::numeric_limits<Window>::max();

  explicit Calendar(std::uint32_t partitions) : writers_(partitions) {
    CLOSIM_ASSERT(partitions <= PartitionSet::capacity);
  }

  // Threads may post from, and recycle to, different partitions at once.
  void post(PartitionId from, Window window, const Event& event) {
    Writer& writer = writers_[from];
    const PartitionId to = event.place.partition();
    Batch& batch = writer.open[to.value][static_cast<std::size_t>(window) % open_windows];
    if (batch.first == nullptr || batch.window != window || batch.size == block_size)
      extend(writer, batch, to, window);
    Event* const place = &batch.first->events[batch.size];
    ++batch.size;
    *place = event;
    // The next event's memory is seldom in the cache.
    __builtin_prefetch(&place->packet + 3, 1);
  }
  void recycle(PartitionId partition, Block* blocks);

  // Between windows, on one thread.
  void collect(PartitionSet from);
  [[nodiscard]] Window next_window() const { return buckets_.empty() ? no_window : buckets_.begin()->first; }
  Bucket take(Window window);

 private:
  static constexpr std::size_t open_windows = 16;

  struct Batch {
    Block* first = nullptr;
    Block* last = nullptr;
    Window window = 0;
    std::uint16_t size = 0;  // of the first block, which is not told until it is closed
    std::uint8_t to = 0;
    std::uint32_t blocks = 0;
  };
  struct alignas(64) Writer {
    std::array<std::array<Batch, open_windows>, PartitionSet::capacity> open;
    std::vector<Batch*> opened;
    std::vector<Batch> closed;
    std::vector<Block*> spare;
    std::vector<std::unique_ptr<Block>> owned;
  };

  void refill(Writer& writer);
  void extend(Writer& writer, Batch& batch, PartitionId to, Window window);

  IdVector<PartitionId, Writer> writers_;
  std::map<Window, Bucket> buckets_;
  std::vector<Block*> surplus_;
  std::mutex surplus_mutex_;  // for within a window
};

}  // namespace closim::packet
