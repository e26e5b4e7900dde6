// The errors that users see, and the place in their input that each points at.
#pragma once

#include <stdexcept>

#include "base/standard.hpp"

namespace closim::inline base {

struct Location {
  std::string source;  // a file's name, or the flag that gave the value
  int line = 0;        // from 1; 0 when the source has no lines
  int column = 0;
  std::string key = {};  // whose value stands there, or a table's column

  [[nodiscard]] std::string text() const;
};

struct Problem {
  Location where;
  std::string message;  // what is wrong, and how to fix it
};

// Bad input: exit status 2. The text has a line for each problem.
class InputError : public std::runtime_error {
 public:
  InputError(const Location& where, const std::string& message);
  InputError(std::vector<Problem> problems, bool cut_short);
  [[nodiscard]] const std::vector<Problem>& problems() const { return *problems_; }

 private:
  std::shared_ptr<const std::vector<Problem>> problems_;  // shared, so that copying cannot throw
};

// A simulation that cannot finish: exit status 3. The message says who waits for what.
class StuckError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Something that the user should know about a result, which does not stop the run.
struct Warning {
  std::string_view code;  // names its kind, as in "gpu-memory"; code tests this, and never the sentence
  std::string text;
  Location where = {};  // empty unless one place in the input causes it
};

// Holds each sentence once, in the order of their first appearance.
struct Warnings : std::vector<Warning> {
  void add(std::string_view code, std::string text, Location where = {});
  void add(const Warnings& others);

  [[nodiscard]] bool has(std::string_view code) const;
  [[nodiscard]] std::vector<std::string> texts() const;
};

class Problems {
 public:
  // A second problem at one place in a file is left out. At 30 problems, this throws them all.
  void add(const Problem& problem);
  // Keeps the InputError that `read` throws, and returns whether it threw none.
  bool attempt(const std::function<void()>& read);
  [[nodiscard]] bool empty() const { return found_.empty(); }
  // Throws an InputError if there are any.
  void raise() const;

 private:
  std::vector<Problem> found_;
};

}  // namespace closim::inline base
