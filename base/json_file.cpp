#include "base/json_file.hpp"

#include <sstream>

#include "base/assert.hpp"
#include "base/input_file.hpp"

namespace closim::inline base {
namespace {

// Python writes these numbers as bare words, which JSON does not allow. They become strings.
std::string quote_infinities(std::string_view text) {
  std::string json;
  bool in_string = false;
  while (!text.empty()) {
    std::size_t length = in_string && text.front() == '\\' ? 2 : 1;
    std::string_view mark;
    if (text.front() == '"') in_string = !in_string;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || !text.starts_with(word)) continue;
      length = word.size();
      mark = "\"";
    }
    json.append(mark).append(text.substr(0, length)).append(mark);
    text.remove_prefix(std::min(length, text.size()));
  }
  return json;
}

// Gives each event of the parser to `keep`, which says whether the result should hold it.
nlohmann::json parse_checked(std::istringstream& text, const std::string& source,
                             const nlohmann::json::parser_callback_t& keep) {
  const auto limit_depth = [&](int depth, nlohmann::json::parse_event_t event, nlohmann::json& parsed) {
    if (depth > deepest_json)
      throw InputError({source, 1, 1}, "this JSON is nested too deeply; check that it is the right file");
    return !keep || keep(depth, event, parsed);
  };
  try {
    return nlohmann::json::parse(text, limit_depth, true, true);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = text.view().substr(0, error.byte > 0 ? error.byte - 1 : 0);
    throw InputError({source, static_cast<int>(std::ranges::count(before, '\n')) + 1,
                      static_cast<int>(before.size() - before.rfind('\n'))},
                     "the JSON is broken or cut short here; check its commas, quotes and brackets");
  } catch (const nlohmann::json::out_of_range&) {
    throw InputError({source, 1, 1}, "a number in this JSON is too large; correct it");
  }
}

// Builds a document from the parser's events. A value's place is where its first token ends.
class DocumentBuilder {
 public:
  DocumentBuilder(std::istringstream& text, const std::string& source, const Names& wanted)
      : text_(text), place_{source, 1, 1}, wanted_(wanted) {}

  bool take(int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
    using Event = nlohmann::json::parse_event_t;
    if (event == Event::key && depth == 1)
      skipping_ = !wanted_.empty() && std::ranges::count(wanted_, parsed.get<std::string>()) == 0;
    if ((skipping_ && depth > 0) || event == Event::object_end || event == Event::array_end) return false;
    advance();
    if (event == Event::key) {
      key_ = parsed.get<std::string>();
      return true;
    }
    CLOSIM_ASSERT(depth <= std::ssize(open_));
    open_.resize(static_cast<std::size_t>(depth));
    Value& value = depth == 0 ? root_ : open_.back()->children.emplace_back();
    value.where = place_;
    value.key_where = place_;
    value.set_key(key_);
    key_.clear();
    if (depth > 0 && open_.back()->kind == Value::Kind::list) value.where.key = open_.back()->where.key;
    value.kind = event == Event::object_start  ? Value::Kind::mapping
                 : event == Event::array_start ? Value::Kind::list
                 : parsed.is_null()            ? Value::Kind::empty
                                               : Value::Kind::text;
    if (value.kind == Value::Kind::text)
      value.text = parsed.is_string() ? parsed.get<std::string>() : parsed.dump();
    open_.push_back(&value);
    return event != Event::value;
  }

  Value finish() { return std::move(root_); }

 private:
  // The parser has read one character past a number.
  void advance() {
    const auto read = static_cast<std::size_t>(text_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    for (; counted_ + 1 < read; ++counted_) {
      const bool breaks = text_.view()[counted_] == '\n';
      place_.line += breaks ? 1 : 0;
      place_.column = breaks ? 1 : place_.column + 1;
    }
  }

  std::istringstream& text_;
  std::size_t counted_ = 0;
  Location place_;
  const Names& wanted_;
  bool skipping_ = false;
  std::string key_;
  Value root_;
  std::vector<Value*> open_;  // by depth
};

}  // namespace

nlohmann::json read_json_file(const std::filesystem::path& path, const Location& named_at) {
  std::istringstream text(quote_infinities(read_text_file(path, named_at, largest_json)));
  return parse_checked(text, path.string(), nullptr);
}

Value parse_json_document(const std::string& text, const std::string& source, const Names& wanted) {
  std::istringstream stream(quote_infinities(text));
  DocumentBuilder builder(stream, source, wanted);
  parse_checked(stream, source,
                [&](int depth, nlohmann::json::parse_event_t event, const nlohmann::json& parsed) {
                  return builder.take(depth, event, parsed);
                });
  return builder.finish();
}

}  // namespace closim::inline base
