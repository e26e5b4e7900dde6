// The flags of a Megatron-LM command, which remember whether they were read.
#pragma once

#include "base/section.hpp"

namespace closim::megatron {

class MegatronFlags {
 public:
  // Reads the section's `megatron_args`: a script's path, or the flags themselves.
  explicit MegatronFlags(Section& training);

  // Flags are named without their dashes. These throw an InputError if only running the script would tell.
  bool has(std::string_view flag);
  std::optional<std::string> text(std::string_view flag);
  std::optional<std::uint32_t> count(std::string_view flag);
  // Counts the flags as read.
  void ignore(const Names& flags) { read_.insert(flags.begin(), flags.end()); }

  [[nodiscard]] Location where(std::string_view flag) const;
  // With their dashes, and without those that change neither the time of a step nor its memory.
  [[nodiscard]] std::vector<std::string> unread() const;
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

 private:
  void take_flags(const std::string& command);
  [[noreturn]] void refuse_unknown(std::string_view flag) const;

  std::filesystem::path file_;  // empty if the scenario lists the flags
  std::string script_;
  Location named_at_;
  std::map<std::string, std::string, std::less<>> values_;
  std::set<std::string, std::less<>> read_;
};

}  // namespace closim::megatron
