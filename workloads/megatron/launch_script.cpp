// Follows a launch script as a shell would with no arguments and an empty environment, but runs nothing.
#include <fnmatch.h>

#include "workloads/megatron/shell.hpp"

namespace closim::megatron {
namespace {

using ShellWords = std::span<const std::string>;

// In this order, "and" is the least of two and "or" the greatest.
enum class Truth : std::uint8_t { no, unknown, yes };

Truth truth_of(bool holds) { return holds ? Truth::yes : Truth::no; }
Truth negated(Truth truth) { return truth == Truth::unknown ? truth : truth_of(truth == Truth::no); }
bool is_one_of(std::string_view word, const Names& words) { return std::ranges::count(words, word) > 0; }
bool is_unknown(std::string_view text) { return text.find(unknown_text) != std::string_view::npos; }

bool has_megatron_flags(std::string_view text) {
  return std::ranges::any_of(
      Names{"--num-layers", "--hidden-size", "-parallel-size", "-batch-size", "--seq-length"},
      [&](std::string_view flag) { return text.find(flag) != std::string_view::npos; });
}

Truth compare(const std::string& left, std::string_view relation, const std::string& right) {
  if (is_one_of(relation, {"=", "==", "!="}))
    return truth_of((fnmatch(right.c_str(), left.c_str(), 0) == 0) == (relation != "!="));
  if (!is_one_of(relation, {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"})) return Truth::unknown;
  if (left.empty() || right.empty()) return Truth::no;
  const double gap = std::strtod(left.c_str(), nullptr) - std::strtod(right.c_str(), nullptr);
  if (gap == 0) return truth_of(is_one_of(relation, {"-eq", "-le", "-ge"}));
  return truth_of(relation == "-ne" || relation.starts_with(gap < 0 ? "-l" : "-g"));
}

// What stands between the brackets of a test.
Truth test(ShellWords words) {
  if (std::ranges::any_of(words, is_unknown)) return Truth::unknown;
  if (words.size() > 1 && words.size() <= 4 && words[0] == "!") return negated(test(words.subspan(1)));
  if (words.size() == 1) return truth_of(!words[0].empty());
  if (words.size() == 2 && is_one_of(words[0], {"-z", "-n"}))
    return truth_of(words[1].empty() == (words[0] == "-z"));
  return words.size() == 3 ? compare(words[0], words[1], words[2]) : Truth::unknown;
}

class ScriptWalker {
 public:
  explicit ScriptWalker(const std::string& source) : source_(source), variables_(source) {}

  std::string walk(std::string_view script) && {
    for (const ShellCommand& command : split_commands(script, source_)) {
      ShellWords words = command.words;
      while (!words.empty() && take_keyword(words)) words = words.subspan(1);
      if (!words.empty()) follow(words, command.end);
      joined_by_ = command.end;
    }
    if (!launch_.empty()) return launch_;
    for (const auto& [name, value] : variables_.all()) {
      if (bare_flags_.empty() && has_megatron_flags(value)) launch_ += value + ' ';
    }
    return launch_ + bare_flags_;
  }

 private:
  // An if, a case or a loop.
  struct Block {
    Truth entered = Truth::yes;  // its present branch
    Truth taken = Truth::no;     // an earlier one
    std::string subject = {};    // of a case
  };

  void enter_branch(Truth condition) {
    CLOSIM_ASSERT(!blocks_.empty());
    Block& block = blocks_.back();
    block.entered = std::min(negated(block.taken), condition);
    block.taken = std::max(block.taken, condition);
  }

  bool take_keyword(ShellWords words) {
    constexpr std::size_t deepest = 100;
    const std::string& word = words[0];
    if (is_one_of(word, {"if", "case", "do"})) {
      if (blocks_.size() == deepest)
        throw InputError({source_, 1, 1},
                         "the script nests over 100 blocks; check that it is the right file");
      blocks_.push_back({word == "do" ? Truth::unknown : Truth::yes});
      if (word == "case" && words.size() > 1) blocks_.back().subject = variables_.expand(words[1]);
    } else if (is_one_of(word, {"fi", "esac", "done"}) && !blocks_.empty()) {
      blocks_.pop_back();
    } else if (is_one_of(word, {"then", "else", "elif", ";;"}) && !blocks_.empty()) {
      if (word == "then") enter_branch(status_);
      if (word == "else") enter_branch(Truth::yes);
      if (word == "elif" || word == ";;") blocks_.back().entered = Truth::yes;
    } else {
      return is_one_of(word, {"{", "}", "export", "local", "readonly", "declare", "-a", "-x"});
    }
    return true;
  }

  void enter_case(ShellWords words) {
    const std::string& subject = blocks_.back().subject;
    std::string patterns;
    for (const std::string& word : words) patterns += variables_.expand(word);
    const bool matches = fnmatch(("@(" + patterns + ')').c_str(), subject.c_str(),
                                 patterns.find('(') == std::string::npos ? FNM_EXTMATCH : 0) == 0;
    enter_branch(is_unknown(subject) ? Truth::unknown : truth_of(matches));
  }

  void follow(ShellWords words, ShellCommand::End end) {
    using enum ShellCommand::End;
    if (end == patterns && !blocks_.empty()) return enter_case(words);
    Truth runs = Truth::yes;
    if (joined_by_ == and_then) runs = status_;
    if (joined_by_ == or_else) runs = negated(status_);
    for (const Block& block : blocks_) runs = std::min(runs, block.entered);
    if (runs == Truth::no) return;
    const Truth own = run(words, runs == Truth::yes);
    if (joined_by_ == and_then) {
      status_ = std::min(status_, own);
    } else {
      status_ = joined_by_ == or_else ? std::max(status_, own) : own;
    }
  }

  Truth run(ShellWords words, bool certainly) {
    while (!words.empty() && assign(words[0], certainly)) words = words.subspan(1);
    if (words.empty()) return Truth::yes;
    std::vector<std::string> expanded;
    std::string text;
    for (const std::string& word : words) {
      if (is_one_of(word, {"[", "[[", "]", "]]", "test"})) continue;
      expanded.push_back(variables_.expand(word));
      text += expanded.back() + ' ';
    }
    if (expanded.size() < words.size()) return test(expanded);
    if (words[0].starts_with("--")) {
      bare_flags_ += text;
    } else if (!is_one_of(words[0], {"echo", "printf"}) && has_megatron_flags(text)) {
      launch_ = text;
    }
    return is_one_of(expanded[0], {"true", "false"}) ? truth_of(expanded[0] == "true") : Truth::unknown;
  }

  std::string items_of(std::string_view array) {
    std::string items;
    for (const ShellCommand& line : split_commands(array, source_)) {
      for (const std::string& item : line.words) items += ' ' + variables_.expand(item);
    }
    return items;
  }

  // Returns false if the word is no assignment.
  bool assign(std::string_view word, bool certainly) {
    const std::string name(word.substr(0, name_length(word)));
    const bool appends = word.substr(name.size()).starts_with("+=");
    if (name.empty() || (!appends && !word.substr(name.size()).starts_with('='))) return false;
    word.remove_prefix(word.find('=') + 1);
    const std::string old = variables_.get(name);
    std::string value = word.starts_with('(') && word.ends_with(')')
                            ? items_of(word.substr(1, word.size() - 2))
                            : variables_.expand(word);
    if (appends) value.insert(0, old);
    if (!certainly && value != old) {
      const std::size_t kept = value.starts_with(old) && old.find("--") != std::string::npos ? old.size() : 0;
      std::string marked = value.substr(0, kept);
      for (const std::string_view part : split(std::string_view(value).substr(kept), ' '))
        marked.append(part).append(part.empty() ? " " : std::string{unknown_text, ' '});
      value = marked.empty() ? std::string{unknown_text} : marked;
    }
    variables_.set(name, value);
    return true;
  }

  const std::string& source_;
  ShellVariables variables_;
  std::vector<Block> blocks_;
  Truth status_ = Truth::yes;  // of the last command
  ShellCommand::End joined_by_ = ShellCommand::End::plain;
  std::string launch_;
  std::string bare_flags_;
};

}  // namespace

std::string launch_command(std::string_view script, const std::string& source) {
  return ScriptWalker(source).walk(script);
}

}  // namespace closim::megatron
