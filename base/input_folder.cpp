#include "base/input_folder.hpp"

namespace closim::inline base {

void InputFolder::require_access(const std::filesystem::path& file, const Location& named_at) const {
  if (access == FileAccess::any) return;
  if (access == FileAccess::none)
    throw InputError(
        named_at,
        "the explorer was started with no scenario file, so it reads no files; save this scenario "
        "beside its files, and start 'closim serve' with it");
  std::error_code error;
  const std::filesystem::path real = weakly_canonical(file, error);
  const std::filesystem::path folder = canonical(path);
  if (error || std::ranges::mismatch(folder, real).in1 != folder.end())
    throw InputError(named_at,
                     "the explorer reads no file outside the scenario's folder; copy this one into it");
}

}  // namespace closim::inline base
