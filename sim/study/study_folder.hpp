// The folder that a study fills. Each evaluation is one file, which appears whole or not at all, so a study
// can resume, and shards can share.
#pragma once

#include <mutex>

#include "base/json.hpp"

namespace closim::inline study {

using Paths = std::vector<std::filesystem::path>;

// Tells whether a stored evaluation still holds: closim's version, and a hash of the files that it read.
class Fingerprints {
 public:
  // The scenario's own file is left out, so that a changed comment costs nothing.
  std::uint64_t hash_files(const Paths& files, const Paths& own_files);
  static std::string text(std::uint64_t hash);

 private:
  std::map<std::filesystem::path, std::uint64_t> contents_;
};

class StudyFolder {
 public:
  // Starts the folder, or checks that it is of this very study: `kind` names it, as sweep does, and `subject`
  // has its `scenario` and what it will `vary`. Throws an InputError at `named_at` if it is not.
  StudyFolder(std::filesystem::path path, Location named_at, const std::string& kind, const Json& subject);

  // Nothing if its file is missing or damaged, or has another fingerprint.
  [[nodiscard]] std::optional<Json> load(const std::string& name, const std::string& fingerprint) const;
  // Whether it has a whole file, whatever that came from.
  [[nodiscard]] bool has(const std::string& name) const;
  // An outdated file moves to the folder `earlier`. Several threads may store at once.
  void store(const std::string& name, const std::string& fingerprint, Json entry);
  void write(const std::filesystem::path& name, std::string_view text) const;
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Location named_at_;
  std::mutex mutex_;
};

}  // namespace closim::inline study
