// closim's C++ interface, and its only installed header. It needs C++17 and the standard library.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#pragma GCC visibility push(default)

namespace closim::api {

// The message has a line for each problem, with its place and its fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The simulation cannot finish. The message says who waits for what.
class StuckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Canceled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A scenario as it is written. Copies are independent, and threads may run them at once.
class Scenario {
 public:
  // An empty one, for set() to build.
  Scenario();
  // A file, or the name of a built-in example.
  static Scenario load(const std::string& name);
  // Paths in it are relative to the working folder.
  static Scenario parse(const std::string& yaml);

  // As --set: `key` is a dotted path such as "jobs.0.traffic.size", and `value` is YAML.
  Scenario& set(const std::string& key, const std::string& value);
  // Throws the InputError that running it would.
  void check() const;

 private:
  friend struct Access;
  struct State;
  std::shared_ptr<const State> state_;
};

// The fields are those of --json, by dotted names such as "jobs.0.time_s". Asking for one that is missing, or
// of another type, throws std::out_of_range.
class Result {
 public:
  [[nodiscard]] bool has(const std::string& field) const;
  [[nodiscard]] double number(const std::string& field) const;
  [[nodiscard]] std::string text(const std::string& field) const;
  // The length of a list, such as "jobs" or "warnings".
  [[nodiscard]] std::size_t count(const std::string& field) const;
  [[nodiscard]] std::string json() const;

 private:
  friend struct Access;
  struct State;
  Result() = default;
  std::shared_ptr<const State> state_;
};

struct Options {
  unsigned threads = 0;  // 0 is one for each core
  // `done` runs from 0 to 1 within each stage. Calls come one at a time.
  std::function<void(std::string_view stage, double done)> on_progress;
  // Any thread may set it. The work then throws Canceled at its next report of progress.
  const std::atomic<bool>* cancel = nullptr;
  // Go on even if the work needs more memory than the machine has.
  bool force = false;
};

// As `closim size` and `closim run`.
Result size(const Scenario& scenario, const Options& options = {});
Result run(const Scenario& scenario, const Options& options = {});

std::string version();

}  // namespace closim::api

#pragma GCC visibility pop
