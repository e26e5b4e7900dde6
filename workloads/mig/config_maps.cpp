// Finds the mig-parted files in a YAML file: the file itself, or the text that a Kubernetes ConfigMap holds
// under `data`. The ConfigMap may be one of several documents, an item of kubectl's List, or a part of Helm's
// values.
#include "workloads/mig/mig_parted.hpp"

namespace closim::inline mig {
namespace {

using MoveLocation = std::function<void(Location&)>;

bool mentions_configs(std::string_view text) { return text.find("mig-configs") != std::string_view::npos; }

void move_locations(Value& value, const MoveLocation& move) {
  move(value.where);
  move(value.key_where);
  for (Value& child : value.children) move_locations(child, move);
}

class PartedFileFinder {
 public:
  PartedFileFinder(const std::string& text, const std::string& source)
      : lines_(split(text, '\n')), source_(source) {}

  std::vector<Value> find() && {
    std::string document;
    int lines_before = 0;
    for (int line = 0; line <= std::ssize(lines_); ++line) {
      if (line == std::ssize(lines_) || at(line).starts_with("---")) {
        Value top = mentions_configs(document) ? parse_part(document, {source_, lines_before, 1}) : Value();
        add_files(top);
        document.clear();
        lines_before = line;
      }
      if (line < std::ssize(lines_)) document.append(at(line)).push_back('\n');
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view at(int line) const { return lines_[static_cast<std::size_t>(line)]; }

  // The part's lines follow `start`, as those of a block do. A quoted text has no lines of its own, so all
  // that is in it points at `start`.
  [[nodiscard]] Value parse_part(const std::string& text, const Location& start) const {
    const Names own = split(text, '\n');
    const MoveLocation move = [&](Location& where) {
      if (where.line == 0) return;
      const std::string_view inner = own[std::min(static_cast<std::size_t>(where.line), own.size()) - 1];
      where.line += start.line;
      if (where.line <= std::ssize(lines_) && at(where.line - 1).ends_with(inner)) {
        where.column += static_cast<int>(at(where.line - 1).size() - inner.size());
      } else {
        where.line = std::max(start.line, 1);
        where.column = start.column;
      }
    };
    try {
      Value value = parse_yaml(text, source_);
      move_locations(value, move);
      return value;
    } catch (const InputError& error) {
      std::vector<Problem> problems = error.problems();
      for (Problem& problem : problems) move(problem.where);
      throw InputError(std::move(problems), false);
    }
  }

  void add_files(Value& parent) {
    if (parent.find("mig-configs") != nullptr) return found_.push_back(std::move(parent));
    for (Value& child : parent.children) {
      if (parent.key == "data" && holds_configs(child)) found_.push_back(parse_part(child.text, child.where));
      add_files(child);
    }
  }

  // A script in a ConfigMap may mention the key too.
  static bool holds_configs(const Value& entry) {
    return std::ranges::any_of(split(entry.text, '\n'), [](std::string_view line) {
      return line.starts_with("mig-configs") ||
             (mentions_configs(line) && trim(line).find_first_of("{\"") == 0);
    });
  }

  Names lines_;
  const std::string& source_;
  std::vector<Value> found_;
};

}  // namespace

std::vector<Value> find_parted_files(const std::string& text, const std::string& source) {
  std::vector<Value> files = PartedFileFinder(text, source).find();
  if (files.empty())
    throw InputError(
        {source, 1, 1},
        "the file has no mig-configs; give a mig-parted file, or the ConfigMap that holds one under 'data'");
  return files;
}

}  // namespace closim::inline mig
