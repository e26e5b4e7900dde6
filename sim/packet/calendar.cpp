#include "sim/packet/calendar.hpp"

namespace closim::packet {

// A burst needs more blocks than the last window did. It takes those that earlier bursts have left over.
void Calendar::refill(Writer& writer) {
  constexpr std::size_t blocks_at_once = 32;
  {
    const std::scoped_lock lock(surplus_mutex_);
    for (; writer.spare.size() < blocks_at_once && !surplus_.empty(); surplus_.pop_back())
      writer.spare.push_back(surplus_.back());
  }
  if (!writer.spare.empty()) return;
  writer.owned.push_back(std::make_unique<Block>());
  writer.spare.push_back(writer.owned.back().get());
}

void Calendar::extend(Writer& writer, Batch& batch, PartitionId to, Window window) {
  if (batch.first != nullptr) batch.first->size = batch.size;
  if (batch.first == nullptr) {
    writer.opened.push_back(&batch);
  } else if (batch.window != window) {
    writer.closed.push_back(batch);
    batch = {};
  }
  if (writer.spare.empty()) refill(writer);
  Block* const block = writer.spare.back();
  writer.spare.pop_back();
  block->next = batch.first;
  if (!writer.spare.empty()) __builtin_prefetch(writer.spare.back(), 1);
  batch = {.first = block,
           .last = batch.last != nullptr ? batch.last : block,
           .window = window,
           .to = static_cast<std::uint8_t>(to.value),
           .blocks = batch.blocks + 1};
}

void Calendar::recycle(PartitionId partition, Block* blocks) {
  for (; blocks != nullptr; blocks = blocks->next) writers_[partition].spare.push_back(blocks);
}

void Calendar::collect(PartitionSet from) {
  from.for_each([this](PartitionId id) {
    Writer& writer = writers_[id];
    std::size_t used = 0;
    for (Batch* const batch : writer.opened) {
      writer.closed.push_back(*batch);
      *batch = {};
    }
    for (const Batch& batch : writer.closed) {
      Bucket& bucket = buckets_[batch.window];
      batch.first->size = batch.size;
      batch.last->next = bucket.blocks.at(batch.to);
      bucket.blocks.at(batch.to) = batch.first;
      bucket.partitions.add(PartitionId{batch.to});
      bucket.block_count += batch.blocks;
      used += batch.blocks;
    }
    writer.opened.clear();
    writer.closed.clear();
    // Some partitions receive more blocks than they send, so spares go to those that will need them.
    for (; writer.spare.size() > used; writer.spare.pop_back()) surplus_.push_back(writer.spare.back());
    for (; writer.spare.size() < used && !surplus_.empty(); surplus_.pop_back())
      writer.spare.push_back(surplus_.back());
  });
}

Calendar::Bucket Calendar::take(Window window) {
  CLOSIM_ASSERT(window <= next_window());
  auto node = buckets_.extract(window);
  return node.empty() ? Bucket{} : node.mapped();
}

}  // namespace closim::packet
