// Runs a command as a Slurm job array.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace closim::cli {

// Each task gets `--shard I/N` after the command, and a log in `logs`. `options` are sbatch's, as a shell
// would split them. Waits for all tasks, and returns whether sbatch reported success.
bool run_slurm_array(const std::vector<std::string>& command, std::uint32_t tasks, const std::string& options,
                     const std::filesystem::path& logs);

}  // namespace closim::cli
