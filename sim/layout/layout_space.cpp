#include "sim/layout/layout_space.hpp"

#include "base/format.hpp"

#include "workloads/jobs/gpu_budget.hpp"
#include "workloads/megatron/megatron_args.hpp"

namespace closim::inline layout {
namespace {

constexpr std::size_t most_layouts = 5'000'000;
constexpr std::uint32_t most_usual_tp = 16;
constexpr std::uint32_t least_tokens_per_gpu = 1024;

std::pair<JobId, Value*> find_training(Value& document) {
  Value* const jobs = document.find("jobs");
  Value none;
  JobId id{0};
  for (Value& job : (jobs != nullptr ? *jobs : none).children) {
    if (Value* const training = job.find("training")) return {id, training};
    ++id;
  }
  throw InputError(jobs != nullptr ? jobs->where : document.where,
                   "only training has a layout; add a job with 'training' under 'jobs'");
}

std::vector<std::uint32_t> indices_below(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}

}  // namespace

LayoutSpace::LayoutSpace(ScenarioSource source) : source_(std::move(source)) {
  const auto [job_id, training] = find_training(source_.document);
  job_ = job_id;
  // A script's flags count as written, and the keys that they give take its place.
  Scenario with_script;
  if (training->find("megatron_args") != nullptr) {
    with_script = read_scenario(source_);
    Value own_catalog = catalog();
    if (const Value* const path = with_script.document.find("catalog"))
      own_catalog = catalog_with(path->text, path->where);
    Section section(*training, training_schema(), source_.folder(), own_catalog);
    Warnings ignored;
    megatron::fill_from_megatron(section, ignored);
    training->remove({"megatron_args"});
  }
  written_ = *training;
  written_.remove({"model"});
  written_.children.remove_if(
      [](const Value& value) { return value.kind == Value::Kind::empty && value.from_flag; });
  // These keys can contradict the layout that the job has by default.
  std::vector<std::string> loosened;
  for (const std::string_view key : {"global_batch", "schedule", "virtual_stages", "shard"})
    loosened.push_back(path_of(key) + '=');
  const auto training_in = [this](const Scenario& scenario) {
    return spec_of<TrainingSpec>(*scenario.jobs[job_.value].work);
  };
  if (Problems().attempt([&] { training_ = training_in(read_scenario(source_)); })) {
    given_ = layout_of(training_);
  } else {
    training_ = training_in(read_scenario(source_.with(loosened, "layout")));
  }
  // The other jobs then get the GPUs that they will have under every layout's settings.
  loosened.push_back(fmt::format("{}={}", path_of("dp"), training_.dp));
  scenario_ = read_scenario(source_.with(loosened, "layout"));
  if (with_script.warnings.has("megatron-unmodeled")) scenario_.warnings = with_script.warnings;
  scenario_.inputs.insert(scenario_.inputs.end(), with_script.inputs.begin(), with_script.inputs.end());
  const JobSpec& job = scenario_.jobs[job_.value];
  const std::vector<SiteHosts> sites = scenario_.fabric.hosts_by_site();
  gpu_ = job.host_as_seen(host_for(sites, job.placement)).gpu;
  read_written();
}

void LayoutSpace::read_written() {
  using enum LayoutKey;
  const std::set<LayoutKey>& freed = scenario_.layout.freed;
  Value copy = written_;
  Section training(copy, training_schema(), {});
  if (training.has("global_batch")) training_.global_batch = training.count("global_batch");
  if (!training.is_open("dp") && !freed.contains(tp) && !freed.contains(cp) && !freed.contains(pp))
    fixed_dp_ = training_.dp;
  for (std::size_t index = 0; index < layout_key_names.size(); ++index) {
    const auto key = static_cast<LayoutKey>(index);
    if (training.has(layout_key_names.at(index)) && !freed.contains(key))
      fixed_[key] = read_layout_value(training, key);
  }
  // Measured times hold only for the share of a layer that they were measured on.
  for (const LayoutKey key : {tp, cp, ep, expert_tp, micro_batch, recompute}) {
    if (training_.measured) fixed_[key] = layout_of(training_)[key];
  }
}

std::string LayoutSpace::path_of(std::string_view key) const {
  return fmt::format("jobs.{}.training.{}", job_.value, key);
}

std::vector<std::uint32_t> LayoutSpace::usual_values(LayoutKey key, const Layout& so_far) const {
  using enum LayoutKey;
  const Model& model = training_.model;
  const auto up_to = [](std::vector<std::uint32_t> values, std::uint32_t most) {
    std::erase_if(values, [&](std::uint32_t value) { return value > std::max(most, 1U); });
    return values;
  };
  const HostSpec& host = scenario_.fabric.host_in(SiteId{0});
  switch (key) {
    case tp: return up_to(divisors(model.heads), std::min(host.gpus * host.per_domain, most_usual_tp));
    case cp:
      return up_to({1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}, training_.sequence / least_tokens_per_gpu);
    case pp: return up_to(divisors(training_.ranks), model.layers + 2);
    case ep: return divisors(std::max(model.experts, 1U));
    case expert_tp:
      return model.experts > 0 && so_far[tp] > 1 ? std::vector{1U, so_far[tp]} : std::vector{so_far[tp]};
    case virtual_stages: return {1, 2, 3, 4, 8};
    case micro_batch: return {1, 2, 4, 8};
    case schedule: return indices_below(all_schedules().size());
    case zero: return {1, 2, 3};
    case shard:
      return so_far[zero] == 3 ? up_to({0, 8, 64, 512}, training_.ranks / so_far[tp] / so_far[pp] - 1)
                               : std::vector{0U};
    // With flash attention, selective recomputation saves no memory unless the framework adds to it.
    case recompute:
      return training_.flash_attention && training_.framework->selective_matmuls == 0 ? std::vector{0U, 2U}
                                                                                      : indices_below(3);
    case expert_overlap: return indices_below(so_far[ep] > 1 ? 2 : 1);
    case rank_order: break;
  }
  using enum Dimension;
  std::vector<std::uint32_t> orders = {rank_order_number({tensor, context, expert, pipeline, data})};
  if (so_far[pp] > 1 && so_far[tp] * so_far[cp] * so_far[pp] < training_.ranks)
    orders.push_back(rank_order_number({tensor, context, expert, data, pipeline}));
  return orders;
}

std::vector<std::uint32_t> LayoutSpace::values_of(LayoutKey key, const Layout& so_far) const {
  if (is_fixed(key)) return {fixed_.at(key)};
  const auto listed = scenario_.layout.values.find(key);
  return listed != scenario_.layout.values.end() ? listed->second : usual_values(key, so_far);
}

// Whether a key's value goes with those before it. Reading the job checks the same, but far too slowly for
// millions.
bool LayoutSpace::can_follow(LayoutKey key, const Layout& layout) const {
  using enum LayoutKey;
  const Model& model = training_.model;
  const std::uint32_t stage_ranks = training_.ranks / layout[pp];
  const std::uint32_t dp = stage_ranks / layout[tp] / layout[cp];
  const Schedule& chosen = all_schedules()[layout[schedule]];
  switch (key) {
    case tp: return model.heads % layout[tp] == 0;
    case cp: return training_.sequence % layout[cp] == 0;
    case pp:
      return std::uint64_t{dp} * layout[tp] * layout[cp] * layout[pp] == training_.ranks &&
             dp == fixed_dp_.value_or(dp);
    case ep: return std::max(model.experts, 1U) % layout[ep] == 0;
    case expert_tp:
      return (model.experts > 0 || layout[expert_tp] == layout[tp]) &&
             stage_ranks % (layout[expert_tp] * layout[ep]) == 0;
    case virtual_stages: return layout[pp] > 1 || layout[virtual_stages] == 1;
    case micro_batch: return training_.global_batch % (std::uint64_t{dp} * layout[micro_batch]) == 0;
    case schedule: {
      const std::uint32_t microbatches = training_.global_batch / dp / layout[micro_batch];
      const bool adds_nothing = (layout[pp] == 1 && &chosen != all_schedules().data()) ||
                                (chosen.chunks_per_stage > 0 && layout[virtual_stages] > 1);
      return (!adds_nothing || is_fixed(schedule)) && layout[pp] % chosen.directions == 0 &&
             microbatches % chosen.directions == 0 &&
             microbatches >= chosen.least_microbatches_per_stage * layout[pp] &&
             layout[pp] * std::max(chosen.chunks_per_stage, layout[virtual_stages]) <= model.layers + 2;
    }
    case zero: return layout[pp] == 1 || layout[zero] <= training_.framework->most_zero_in_pipeline;
    case shard:
      return layout[shard] == 0 ||
             (layout[zero] > 0 && dp * layout[cp] * chosen.directions % layout[shard] == 0);
    default: return true;
  }
}

void LayoutSpace::extend(std::size_t index, Layout& layout, std::vector<Layout>& all) const {
  if (all.size() > most_layouts)
    throw InputError(
        written_.where,
        fmt::format(
            "there are over {} layouts; fix some keys in the job, or list fewer values under 'layout'",
            format_count(most_layouts)));
  if (index == layout.size()) return all.push_back(layout);
  const auto key = static_cast<LayoutKey>(index);
  for (const std::uint32_t value : values_of(key, layout)) {
    layout[key] = value;
    if (can_follow(key, layout)) extend(index + 1, layout, all);
  }
}

std::vector<Layout> LayoutSpace::list() const {
  std::vector<Layout> all;
  Layout layout = layout_of(TrainingSpec());
  extend(0, layout, all);
  return all;
}

bool LayoutSpace::states_sizes() const {
  return std::ranges::any_of(Names{"tp", "cp", "pp", "ep", "zero"},
                             [this](std::string_view key) { return states(key); });
}

MemoryNeed LayoutSpace::memory_of(const Layout& layout) const {
  TrainingSpec spec = training_;
  apply_layout(layout, spec);
  return memory_need(spec, gpu_);
}

bool LayoutSpace::recomputes_needlessly(const Layout& layout) const {
  return std::ranges::any_of(values_of(LayoutKey::recompute, layout), [&](std::uint32_t recompute) {
    if (recompute >= layout[LayoutKey::recompute]) return false;
    Layout lighter = layout;
    lighter[LayoutKey::recompute] = recompute;
    const MemoryNeed need = memory_of(lighter);
    return need.total() <= gpu_.memory.real() &&
           (!need.light_recompute ||
            layout[LayoutKey::recompute] == static_cast<std::uint32_t>(Recompute::full) ||
            memory_of(layout).light_recompute);
  });
}

// A key is left out if the job would have that value anyway.
LayoutSpace::Assignments LayoutSpace::assignments_of(const Layout& layout) const {
  using enum LayoutKey;
  Assignments assignments;
  const Layout plain = layout_of(TrainingSpec());
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const auto key = static_cast<LayoutKey>(index);
    const std::string_view name = layout_key_names.at(index);
    const bool of_experts = key == expert_tp || key == expert_overlap;
    const bool default_varies = of_experts || key == zero || key == rank_order;
    const bool stated = states(name);
    if ((is_fixed(key) && stated) || (of_experts && training_.model.experts == 0) ||
        (!stated && !default_varies && layout[key] == plain[key]))
      continue;
    assignments.emplace_back(name, layout_value_text(key, layout[key]));
  }
  if (!fixed_dp_)
    assignments.emplace_back("dp", std::to_string(training_.ranks / layout[tp] / layout[cp] / layout[pp]));
  if (!states("global_batch"))
    assignments.emplace_back("global_batch", std::to_string(training_.global_batch));
  return assignments;
}

std::vector<std::string> LayoutSpace::settings_of(const Layout& layout) const {
  std::vector<std::string> settings;
  for (const auto& [key, value] : assignments_of(layout)) settings.push_back(path_of(key) + '=' + value);
  return settings;
}

// Some defaults follow the layout, as overlap follows zero. Reading the job again gives just what its
// settings would.
RunSpec LayoutSpace::jobs_with(const Layout& layout) const {
  Value training = written_;
  for (const auto& [key, text] : assignments_of(layout))
    training.put(key, {.kind = text.empty() ? Value::Kind::empty : Value::Kind::text,
                       .text = text,
                       .where = written_.where,
                       .key = {},
                       .key_where = written_.where,
                       .from_flag = true,
                       .children = {}});
  RunSpec spec = static_cast<const RunSpec&>(scenario_);
  JobSpec& job = spec.jobs[job_.value];
  job.work = training_work(read_training(Section(training, training_schema(), {}), training_.model, gpu_,
                                         {.by_site = {&training_.ranks, 1}}));
  if (!scenario_.fabric.sites.empty()) job.placement.together = job.work->replica_ranks;
  return spec;
}

}  // namespace closim::inline layout
