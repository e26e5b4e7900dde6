// DualPipe (deepseek-ai/DualPipe): microbatches enter the pipeline from both ends, so each stage holds an
// early and a late chunk, and pairs a forward pass of one with a backward pass of the other.

#include "base/assert.hpp"
#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {
namespace {

constexpr std::size_t early = 0;
constexpr std::size_t late = 1;

// A stage as DualPipe sees it. Index 0 is its early chunk, and 1 its late one.
struct DualPipeStage {
  std::uint32_t place;         // its distance from the nearer end
  std::uint32_t chunks;        // of the whole model
  std::uint32_t microbatches;  // that pass through each of its two chunks
  std::array<std::uint32_t, 2> first_microbatch;
};

// Numbers the microbatches of each chunk, and keeps the weight gradients that were put off.
class DualPipeList {
 public:
  explicit DualPipeList(const DualPipeStage& stage)
      : chunks_{stage.place, stage.chunks - 1 - stage.place},
        next_forward_(stage.first_microbatch),
        next_backward_(stage.first_microbatch) {}

  void forward(std::size_t side, bool paired = false) {
    passes_.push_back({PassKind::forward, next_forward_.at(side), chunks_.at(side), paired});
    ++next_forward_.at(side);
  }
  void backward(std::size_t side, bool defers_weights = false) {
    const std::uint32_t microbatch = next_backward_.at(side);
    ++next_backward_.at(side);
    passes_.push_back(
        {defers_weights ? PassKind::input_gradient : PassKind::backward, microbatch, chunks_.at(side)});
    if (defers_weights) deferred_.push_back({PassKind::weight_gradient, microbatch, chunks_.at(side)});
  }
  // With a backward pass of the other chunk.
  void forward_and_backward(std::size_t side, bool paired = true) {
    forward(side, paired);
    backward(1 - side);
  }
  void oldest_weight_gradient() {
    CLOSIM_ASSERT(!deferred_.empty());
    passes_.push_back(deferred_.front());
    deferred_.pop_front();
  }
  std::vector<Pass> take() && { return std::move(passes_); }

 private:
  std::array<std::uint32_t, 2> chunks_;
  std::array<std::uint32_t, 2> next_forward_;
  std::array<std::uint32_t, 2> next_backward_;
  std::deque<Pass> deferred_;
  std::vector<Pass> passes_;
};

std::vector<Pass> dualpipe_order(const DualPipeStage& stage) {
  DualPipeList list(stage);
  const std::uint32_t outer = stage.place + 1;           // stages from the end to here
  const std::uint32_t inner = stage.chunks / 2 - outer;  // and from here to the middle
  CLOSIM_ASSERT(2 * outer <= stage.chunks && stage.microbatches + outer >= stage.chunks);
  for (std::uint32_t i = 0; i < 2 * inner; ++i) list.forward(early);
  for (std::uint32_t i = 0; i < outer; ++i) {
    list.forward(early);
    list.forward(late);
  }
  for (std::uint32_t i = 0; i < inner; ++i) {
    list.backward(late, true);
    list.oldest_weight_gradient();
    list.forward(late);
  }
  for (std::uint32_t i = 0; i < stage.microbatches - stage.chunks + outer; ++i) {
    // In the middle, the first forward pass does not wait for its partner's gradient.
    list.forward_and_backward(early, i > 0 || inner > 0);
    list.forward_and_backward(late);
  }
  for (std::uint32_t i = 0; i < inner; ++i) {
    list.backward(late);
    list.forward_and_backward(late);
  }
  for (std::uint32_t i = 0; i < 2 * outer; ++i) list.backward(i % 2 == 0 ? late : early, i >= outer);
  for (std::uint32_t i = 0; i < inner; ++i) {
    list.oldest_weight_gradient();
    list.backward(early, true);
  }
  for (std::uint32_t i = 0; i < outer; ++i) list.oldest_weight_gradient();
  return std::move(list).take();
}

}  // namespace

std::vector<Pass> dualpipe_passes(const Pipeline& pipeline, std::uint32_t stage) {
  const std::uint32_t half = pipeline.microbatches / 2;
  return stage < pipeline.stages / 2
             ? dualpipe_order({stage, pipeline.chunks, half, {0, half}})
             : dualpipe_order({pipeline.stages - 1 - stage, pipeline.chunks, half, {half, 0}});
}

std::uint32_t dualpipe_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch) {
  return microbatch < pipeline.microbatches / 2 ? chunk : pipeline.stages - 1 - chunk;
}

// DualPipeV (deepseek-ai/DualPipe): one half of DualPipe's stages. A microbatch goes out to the last stage
// and comes back to the first, so the model has two chunks for each stage and only one copy.
std::vector<Pass> dualpipe_v_passes(const Pipeline& pipeline, std::uint32_t stage) {
  return dualpipe_order({stage, pipeline.chunks, pipeline.microbatches, {0, 0}});
}

std::uint32_t dualpipe_v_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t /*microbatch*/) {
  return std::min(chunk, pipeline.chunks - 1 - chunk);
}

}  // namespace closim::inline schedules
