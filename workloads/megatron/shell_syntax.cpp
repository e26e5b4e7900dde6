// Splits a shell script into commands and their words. Quotes and variables stay as they are written.

#include "workloads/megatron/shell.hpp"

namespace closim::megatron {
namespace {

constexpr std::size_t unclosed = std::string_view::npos;

// Of what opens at this place, or 0 if nothing does. `inside` is the mark that closes what is already open.
char closing_mark(std::string_view text, std::size_t at, char inside) {
  if (inside == '\'') return 0;
  const bool after_dollar = at > 0 && text[at - 1] == '$';
  switch (text[at]) {
    case '(': return after_dollar || inside == ')' || inside == 0 ? ')' : 0;
    case '{': return after_dollar ? '}' : 0;
    case '\'': return inside == '"' ? 0 : '\'';
    case '"':
    case '`': return text[at];
    default: return 0;
  }
}

class CommandSplitter {
 public:
  CommandSplitter(std::string_view script, const std::string& source) : script_(script), source_(source) {}

  std::vector<ShellCommand> split() && {
    while (at_ < script_.size()) step();
    end_command(ShellCommand::End::plain);
    return std::move(commands_);
  }

 private:
  bool take(std::string_view text) {
    if (!script_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  std::string_view take_line() {
    const std::string_view line = script_.substr(at_, script_.find('\n', at_) - at_);
    at_ += line.size();
    return line;
  }

  void step() {
    using enum ShellCommand::End;
    if (take("\\\n") || take("()")) {
      if (word_.ends_with('=') && script_[at_ - 1] == ')') word_ += "()";
    } else if (take(" ") || take("\t")) {
      end_word();
    } else if (word_.empty() && take("#")) {
      take_line();
    } else if (take("&&")) {
      end_command(and_then);
    } else if (take("||")) {
      end_command(or_else);
    } else if (take(";;")) {
      end_command(plain);
      commands_.push_back({{";;"}});
    } else if (take(";")) {
      end_command(plain);
    } else if (take("\n")) {
      end_command(plain);
      skip_here_document();
    } else if (take(")")) {
      end_command(patterns);
    } else {
      extend_word();
    }
  }

  void extend_word() {
    const bool opens_subshell = script_[at_] == '(' && word_.empty() && script_.substr(at_, 2) != "((";
    const bool opens = !opens_subshell && closing_mark(script_, at_, 0) != 0;
    const std::size_t end =
        opens ? end_of_nested(script_, at_) : std::min(at_ + (script_[at_] == '\\' ? 2 : 1), script_.size());
    if (end == unclosed)
      throw InputError({source_, static_cast<int>(std::ranges::count(script_.substr(0, at_), '\n')) + 1, 1},
                       "this quote or parenthesis is never closed; close it");
    if (!opens_subshell) word_ += script_.substr(at_, end - at_);
    at_ = end;
  }

  void end_word() {
    if (word_.empty()) return;
    const auto starts_document = [](std::string_view word) {
      return word.starts_with("<<") && !word.starts_with("<<<");
    };
    if (starts_document(word_) || (!words_.empty() && (words_.back() == "<<" || words_.back() == "<<-"))) {
      document_end_ = word_;
      std::erase_if(document_end_,
                    [](char c) { return std::string_view("<-'\"\\").find(c) != std::string_view::npos; });
    }
    words_.push_back(std::move(word_));
    word_.clear();
  }

  void end_command(ShellCommand::End end) {
    end_word();
    if (!words_.empty()) commands_.push_back({words_, end});
    words_.clear();
  }

  void skip_here_document() {
    while (!document_end_.empty() && at_ < script_.size()) {
      if (trim(take_line()) == document_end_) document_end_.clear();
      take("\n");
    }
  }

  std::string_view script_;
  const std::string& source_;
  std::size_t at_ = 0;
  std::string word_;
  std::vector<std::string> words_;
  std::string document_end_;
  std::vector<ShellCommand> commands_;
};

}  // namespace

std::size_t end_of_nested(std::string_view text, std::size_t start) {
  std::string open(1, closing_mark(text, start, 0));
  CLOSIM_ASSERT(open[0] != 0);
  for (std::size_t at = start + 1; at < text.size(); ++at) {
    const char inside = open.back();
    if (text[at] == inside) {
      open.pop_back();
      if (open.empty()) return at + 1;
    } else if (text[at] == '\\' && inside != '\'') {
      ++at;
    } else if (text[at] == '#' && inside == ')' && trim(text.substr(at - 1, 1)).empty()) {
      at = std::min(text.find('\n', at), text.size());
    } else if (const char mark = closing_mark(text, at, inside); mark != 0) {
      open.push_back(mark);
    }
  }
  return unclosed;
}

std::vector<ShellCommand> split_commands(std::string_view script, const std::string& source) {
  return CommandSplitter(script, source).split();
}

}  // namespace closim::megatron
