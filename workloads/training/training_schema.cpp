// The keys of a training job.
#include "workloads/training/training_spec.hpp"

namespace closim {
namespace {

const Schema& stragglers_schema() {
  static const Schema schema{.name = "stragglers",
                             .keys = {
                                 {"count", Type::count, "", "How many GPUs are slow. The seed picks them."},
                                 {"share", Type::share, "", "The same as a share of the job's GPUs.", 0, 1},
                                 {"slowdown", Type::number, "", "Multiplies their compute time.", 1, 1000},
                             }};
  return schema;
}

const Schema& measured_schema() {
  static const Schema schema{
      .name = "measured",
      .keys = {
          {"forward", Type::time, "",
           "One layer's forward pass for one microbatch on one GPU, without communication."},
          {"backward", Type::time, "",
           "Its backward pass, with any recomputation. The default is twice `forward`."},
          {"weight_gradient", Type::time, "",
           "The part of `backward` that a schedule may put off. The default is half."},
      }};
  return schema;
}

std::vector<Key> with_expert_keys(std::vector<Key> keys) {
  keys.insert(
      keys.end(),
      {
          {"ep", Type::count, "1", "Expert-parallel size. expert_tp x ep divides tp x cp x dp.", 1, 1e5},
          {"expert_tp", Type::count, "",
           "Tensor-parallel size of the routed experts. The default is tp, or 1 if a stage lacks the GPUs "
           "for that.",
           1, 4096},
          choice_key("dispatcher", "deepep",
                     "How tokens reach their experts: a copy for each expert, or one for each NVLink domain.",
                     {"alltoall", "deepep"}),
          choice_key("dispatch_precision", "",
                     "Of the tokens on their way to the experts. The default is fp8 if `precision` is fp8 or "
                     "fp4 and no framework is named.",
                     {"bf16", "fp8"}),
          {"expert_overlap", Type::flag, "",
           "Whether one microbatch's all-to-alls run beside another's compute. The default is true under "
           "dualpipe and dualpipe_v."},
          {"expert_skew", Type::number, "1", "The tokens that the busiest expert gets, over the mean.", 1},
      });
  return keys;
}

}  // namespace

const Schema& training_schema() {
  static const Schema schema{
      .name = "training",
      .keys = with_expert_keys({
          section_key("model", "", "The model: a catalog name, a Hugging Face config.json or a mapping.",
                      model_schema()),
          choice_key("framework", "", "Whose defaults, gradient buckets and message sizes the job has.",
                     names_of(frameworks())),
          {"tp", Type::count, "1", "Tensor-parallel size.", 1, 4096},
          {"cp", Type::count, "1", "Context-parallel size.", 1, 4096},
          {"pp", Type::count, "1", "Pipeline stages.", 1, 4096},
          {"dp", Type::count_or_auto, "", "Data-parallel replicas. The default fills the free GPUs.", 1, 1e7},
          {"rank_order", Type::text, "",
           "The dimensions from the innermost out. One that leaves out ep has it just inside dp. The default "
           "is tp-cp-ep-pp-dp, or the framework's."},
          choice_key("schedule", "1f1b", "The order of each stage's passes.", names_of(schedules())),
          {"virtual_stages", Type::count, "1", "Chunks of the model on each stage; above 1 interleaves.", 1,
           1024},
          {"sequence", Type::count, "8192", "Tokens in a sequence.", 1, 1e7},
          {"global_batch", Type::count, "",
           "Sequences in a step. The default gives pp microbatches, or the 2 x pp that DualPipe needs.", 1},
          {"micro_batch", Type::count, "1", "Sequences in a microbatch.", 1, 4096},
          choice_key("precision", "bf16", "Of the layers' matrix products.", {"bf16", "fp8", "fp4"}),
          choice_key("gradient_precision", "",
                     "Of the gradients that replicas exchange. The default is bf16, or the framework's.",
                     {"bf16", "fp32"}),
          choice_key("recompute", "none",
                     "What the backward pass computes again: attention, or whole layers.",
                     {"none", "selective", "full"}),
          choice_key("light_recompute", "if_needed",
                     "Whether it also computes norms, activation functions and latent attention's "
                     "projections again, to save memory.",
                     {"if_needed", "always", "never"}),
          {"sequence_parallel", Type::flag, "true", "Whether tensor-parallel ranks also split the norms."},
          {"flash_attention", Type::flag, "true", "Whether attention scores stay out of the GPU's memory."},
          {"fused_kernels", Type::flag, "true",
           "Whether norms and activation functions are fused or compiled. Plain PyTorch's are not."},
          {"zero", Type::count, "",
           "ZeRO stage: 1 shards the optimizer, 2 also gradients, 3 also weights (FSDP). The default is 1, "
           "or the framework's.",
           0, 3},
          {"shard", Type::count, "",
           "Hybrid sharding: the replicas that share one copy. The default is all, dp x cp.", 1, 1e9},
          choice_key("data_algorithm", "auto",
                     "Of the collectives between replicas. Across sites, auto is by_site.",
                     {"auto", "ring", "hierarchical", "by_site"}),
          {"overlap", Type::flag, "",
           "Whether communication runs beside compute. The default is true, or the framework's."},
          {"tensor_overlap", Type::flag, "",
           "Whether that includes tensor-parallel communication. The default is true, or the framework's."},
          {"iterations", Type::count, "1", "Steps to simulate.", 1, 1000},
          section_key("stragglers", "", "GPUs that compute more slowly.", stragglers_schema()),
          section_key("measured", "", "Compute times of your own, in place of the estimates.",
                      measured_schema()),
      })};
  return schema;
}

}  // namespace closim
