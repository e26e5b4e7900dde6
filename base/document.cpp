#include "base/document.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>
#include <bit>
#include <sstream>

#include "base/assert.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace closim::inline base {
namespace {

// Far above real scenarios; they stop a few lines of nested aliases from filling memory.
constexpr std::size_t most_values = 300'000;
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t most_text = 32'000'000;

// yaml-cpp turns the escapes \N and \_ into the lone bytes 85 and A0. In UTF-8, C2 comes before each.
std::string mend_escapes(std::string_view text) {
  std::string mended;
  for (int continuing = 0; const char c : text) {
    if (continuing == 0 && (c == '\x85' || c == '\xA0')) mended += '\xC2';
    const int ones = std::countl_one(static_cast<unsigned char>(c));
    continuing = std::max((ones == 1 ? continuing : ones) - 1, 0);
    mended += c;
  }
  return mended;
}

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string source, Problems& duplicates)
      : source_(std::move(source)), duplicates_(duplicates) {
    root_.where = {source_, 1, 1};
  }

  Value take() { return std::move(root_); }
  [[nodiscard]] Location at(const YAML::Mark& mark) const {
    return {source_, std::max(mark.line + 1, 1), std::max(mark.column + 1, 1)};
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(make(Value::Kind::empty, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    Value value = make(Value::Kind::text, mark);
    value.text = mend_escapes(text);
    count_text(text, value.where);
    finish(std::move(value), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw InputError(at(mark), "this alias is inside its own anchor; move it out");
    count(found->second, open_.size(), at(mark));
    finish(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Value::Kind::list, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Value::Kind::mapping, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Value value;
    YAML::anchor_t anchor;
    std::optional<Value> key = {};  // read, and waiting for its value
    std::set<std::string> keys = {};
  };

  Value make(Value::Kind kind, const YAML::Mark& mark) {
    Value value;
    value.kind = kind;
    value.where = at(mark);
    count(value, open_.size(), value.where);
    return value;
  }

  void count(const Value& value, std::size_t depth, const Location& where) {
    ++values_;
    if (values_ > most_values || depth > deepest_nesting) {
      throw InputError(where, fmt::format("the document has over {} values or {} levels of nesting; remove "
                                          "aliases that repeat other aliases",
                                          format_count(most_values), deepest_nesting));
    }
    count_text(value.text, where);
    count_text(value.key, where);
    for (const Value& child : value.children) count(child, depth + 1, where);
  }

  void count_text(const std::string& text, const Location& where) {
    text_bytes_ += text.size();
    if (text_bytes_ > most_text)
      throw InputError(
          where, fmt::format("the aliases expand to over {} of text; remove some", format_bytes(most_text)));
  }

  void close() {
    CLOSIM_ASSERT(!open_.empty());
    Open done = std::move(open_.back());
    open_.pop_back();
    if (const Value* merged = done.value.find("<<"); merged != nullptr) {
      if (merged->kind == Value::Kind::list) {
        for (const Value& source : merged->children) merge(source, done);
      } else {
        merge(*merged, done);
      }
      done.value.remove({"<<"});
    }
    finish(std::move(done.value), done.anchor);
  }

  static void merge(const Value& source, Open& target) {
    if (source.kind != Value::Kind::mapping) {
      throw InputError(source.where, "'<<' merges mappings only; point it at one, as in <<: *name");
    }
    for (const Value& child : source.children) {
      if (target.keys.insert(child.key).second) target.value.children.push_back(child);
    }
  }

  void finish(Value value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = value;
      count(value, 0, value.where);
    }
    if (open_.empty()) {
      finish_document(std::move(value));
    } else if (Open& parent = open_.back(); parent.value.kind == Value::Kind::list) {
      parent.value.children.push_back(std::move(value));
    } else if (!parent.key) {
      check_key(value, parent);
      parent.key = std::move(value);
    } else {
      value.key_where = parent.key->where;
      if (value.kind == Value::Kind::empty) value.where = value.key_where;
      value.set_key(parent.key->text);
      parent.value.children.push_back(std::move(value));
      parent.key.reset();
    }
  }

  void finish_document(Value value) {
    // The parser reports the same empty document forever after some stray characters.
    const bool has_root = root_.kind != Value::Kind::empty;
    if (!has_root) ++documents_;
    if (has_root ? value.kind != Value::Kind::empty : documents_ > 2) {
      throw InputError(value.where, "a second document starts here; keep one document in a file");
    }
    if (value.kind != Value::Kind::empty) root_ = std::move(value);
  }

  void check_key(const Value& key, Open& parent) {
    if (key.kind != Value::Kind::text)
      throw InputError(key.where, "a key must be a plain name, as in 'gpus: 8'");
    if (!parent.keys.insert(key.text).second) {
      duplicates_.add({key.where, fmt::format("{} was already given on line {}; remove one of them",
                                              quote(key.text), parent.value.find(key.text)->key_where.line)});
    }
  }

  std::string source_;
  Problems& duplicates_;
  Value root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t values_ = 0;
  std::size_t text_bytes_ = 0;
  int documents_ = 0;
};

// The parser reads to the end of a bracket before it reports anything in it.
void refuse_too_many_marks(std::string_view text, const std::string& source) {
  const auto marks =
      std::ranges::count_if(text, [](char c) { return c == ',' || c == '[' || c == '{' || c == ':'; });
  if (static_cast<std::size_t>(marks) > most_values)
    throw InputError({source, 1, 1}, fmt::format("the document has over {} commas, colons and brackets; move "
                                                 "long lists of traffic into a CSV file",
                                                 format_count(most_values)));
}

// The first quote that opens a key or a value, and is not closed on its line.
std::optional<YAML::Mark> unclosed_quote(const std::string& text, int last_line) {
  YAML::Mark mark;
  for (const std::string_view line : split(text, '\n')) {
    for (std::size_t at = line.find_first_of("\"'#"); at < line.size() && line[at] != '#';
         at = line.find_first_of("\"'#", at + 1)) {
      const std::string_view before = trim(line.substr(0, at));
      if (!before.empty() && std::string_view(":-[{,").find(before.back()) == std::string_view::npos)
        continue;
      mark.column = static_cast<int>(at);
      at = line.find(line[at], at + 1);
      if (at == std::string_view::npos) return mark;
    }
    if (mark.line == last_line) break;
    ++mark.line;
  }
  return std::nullopt;
}

// Some causes cannot be seen in an editor, and the parser's own words do not name them.
std::string_view likely_fix(const std::string& text, const YAML::Exception& error) {
  const Names lines = split(text, '\n');
  const auto at = std::min(static_cast<std::size_t>(std::max(error.mark.line, 0)), lines.size() - 1);
  const auto column = static_cast<std::size_t>(std::max(error.mark.column, 0));
  if (error.msg.starts_with("invalid unicode"))
    return "write the character itself in place of its \\u escapes";
  if (error.msg.find("alias") != std::string::npos || error.msg.find("anchor") != std::string::npos)
    return "define the anchor first, or put a pattern that starts with * in quotes";
  if (error.msg.starts_with("end of ") && column > 0 && column < lines[at].size() &&
      lines[at][column] == '[' && lines[at][column - 1] != ' ')
    return "put a name with brackets in quotes, as in \"gpu[1-8]\"";
  for (const std::string_view line : {lines[at], lines[at > 0 ? at - 1 : 0]}) {
    if (line.starts_with("```")) return "remove the lines of backticks that came with it";
    if (trim(line).starts_with("//")) return "start a comment with #";
    if (line.find("\u00a0") != std::string_view::npos)
      return "replace the no-break space here or on the line above with a plain one";
    if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos)
      return "indent with spaces, not tabs";
  }
  return "check the indentation, colons, brackets and quotes here and on the line above";
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  for (const Value& child : children) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

Value* Value::find(std::string_view name) { return const_cast<Value*>(std::as_const(*this).find(name)); }

Value& Value::put(std::string_view name, Value child) {
  child.set_key(name);
  child.key_where = child.where;
  Value* const old = find(name);
  if (old == nullptr) return children.emplace_back(std::move(child));
  *old = std::move(child);
  return *old;
}

void Value::remove(const std::vector<std::string_view>& names) {
  children.remove_if([&](const Value& child) { return std::ranges::count(names, child.key) > 0; });
}

void Value::set_key(std::string_view name) {
  key = name;
  where.key = shortened(name);
  if (kind != Kind::list) return;
  for (Value& item : children) item.where.key = where.key;
}

void Value::relocate(const Location& place) {
  key_where = {place.source, place.line, place.column};
  where = {place.source, place.line, place.column, where.key};
  for (Value& child : children) child.relocate(place);
}

Value parse_yaml(const std::string& text, const std::string& source, Problems* duplicates) {
  refuse_too_many_marks(text, source);
  // yaml-cpp takes a last line break as the end of an open quote, unless something follows it.
  std::istringstream stream(text.find_last_not_of(" \t\r\n") + 1 < text.size() ? text + '#' : text);
  Problems own;
  TreeBuilder builder(source, duplicates != nullptr ? *duplicates : own);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    if (const std::optional<YAML::Mark> quote_mark = unclosed_quote(text, error.mark.line))
      throw InputError(builder.at(*quote_mark),
                       "this is not valid YAML; close the quote that opens here, on the same line");
    throw InputError(builder.at(error.mark),
                     fmt::format("this is not valid YAML ({}); {}", error.msg, likely_fix(text, error)));
  }
  own.raise();
  return builder.take();
}

}  // namespace closim::inline base
