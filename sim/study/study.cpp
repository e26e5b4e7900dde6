#include "sim/study/study.hpp"

#include "base/hash.hpp"
#include "base/log.hpp"

namespace closim::inline study {
namespace {

const Log log_study("study");

constexpr std::uint32_t most_shards_of_search = 10'000;

std::string entry_name(const std::string& key) { return fmt::format("{:016x}", hash_text(0, key)); }

}  // namespace

void Study::open(const std::string& kind, const Json& subject, Paths inputs) {
  if (options.folder) {
    folder_.emplace(*options.folder, options.folder_at, kind, subject);
    inputs.insert(inputs.end(), {*options.folder / (kind + ".json"), *options.folder / "results.csv"});
  }
  if (options.on_inputs) options.on_inputs(inputs);
}

// What a search tries, and its limits, change no evaluation. So a folder still serves after those have
// changed.
void Study::begin(const std::string& kind, std::span<const ScenarioSource> sources, const Paths& inputs) {
  Json subject;
  Paths own_files;
  for (const ScenarioSource& source : sources) {
    if (!options.folder) break;
    Value document = source.document;
    document.remove({"design", "layout", "sweep"});
    subject["scenario"].push_back(json_of(document));
    own_files.push_back(source.file);
  }
  open(kind, subject, inputs);
  if (!options.folder) return;
  fingerprint_ = Fingerprints::text(Fingerprints().hash_files(inputs, own_files));
  if (options.run_shards && !options.run_shards(most_shards_of_search, *options.folder))
    throw std::runtime_error("a shard failed; mend what its log says, and run this again");
}

bool Study::leaves(std::uint64_t number, const std::string& key) {
  if (owns(number) || load(key)) return false;
  log_study("leaves to another shard: {}", key);
  ++left;
  return true;
}

std::optional<Json> Study::load(const std::string& key) const {
  const std::optional<Json> entry = folder_ ? folder_->load(entry_name(key), fingerprint_) : std::nullopt;
  const bool found =
      entry && entry->value("candidate", Json()) == valid_utf8(key) && entry->contains("found");
  log_study("{}: {}", found ? "stored" : "not stored", key);
  return found ? std::optional((*entry)["found"]) : std::nullopt;
}

void Study::store(const std::string& key, const Json& value) {
  folder_.value().store(entry_name(key), fingerprint_, {{"candidate", valid_utf8(key)}, {"found", value}});
}

}  // namespace closim::inline study
