#include "tools/serve/saved_page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "tools/pages/fabric_map.hpp"

namespace closim::serve {
namespace {

// The whole file stays under 5 MB.
constexpr std::size_t most_page_bytes = 4'500'000;
// What answers may add, beyond the views that the first one opens and the parts that the page names.
constexpr std::size_t most_further_bytes = 500'000;
// A page holds the elevation of each rack of a floor up to this size.
constexpr std::size_t most_racks_held = 100;

std::string_view web_file(std::string_view name) {
  return std::ranges::find(web_files(), name, &EmbeddedFile::name)->text;
}

// No text can end the script element that holds it, or start a comment there.
std::string script_json(const Json& json) {
  return boost::replace_all_copy(json_text(json, -1), "<", "\\u003c");
}

// Answers questions in the order in which clicks lead to them.
class AnswerGatherer {
 public:
  explicit AnswerGatherer(const FabricMap& map) : map_(map) {}

  // Notes the questions that a page or an answer leads to.
  void follow(const Json& json) {
    if (json.is_object() && json.contains("part")) ask(json["part"]);
    if (json.is_object() && json.contains("place")) ask("view:" + json["place"]["view"].get<std::string>());
    if (json.is_object() && json.contains("racks") && json["racks"].size() <= most_racks_held) {
      for (const Json& rack : json["racks"]) ask(rack[0]);
    }
    if (json.is_object() && json.contains("lines") && json.contains("rows")) {
      follow(json["blocks"]);
      follow(json["boxes"]);
      for (const Json& line : json["lines"]) ask(line[2]);
    } else if (json.is_structured()) {
      for (const Json& item : json) follow(item);
    }
  }

  void ask(const std::string& question) {
    if (asked_.insert(question).second) open_.push_back(question);
  }

  // Answers those that are open now and start with `prefix`, until the answers have `most_bytes`. Returns
  // whether there is room and a reason to go on.
  bool answer_open(std::size_t most_bytes, std::string_view prefix = {}) {
    for (std::size_t left = open_.size(); left > 0; --left, open_.pop_front()) {
      const std::string question = open_.front();
      if (!question.starts_with(prefix)) {
        open_.push_back(question);
        continue;
      }
      const Json answer = map_.answer(question);
      const std::string entry =
          fmt::format("{}{}:{}", text_.empty() ? "" : ",", script_json(question), script_json(answer));
      if (text_.size() + entry.size() > most_bytes) return false;
      text_ += entry;
      follow(answer);
    }
    return !open_.empty();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  const FabricMap& map_;
  std::set<std::string> asked_;
  std::deque<std::string> open_;
  std::string text_;  // the members of a JSON object
};

std::string gather_answers(const FabricMap& map, const Json& page, std::size_t most_bytes) {
  AnswerGatherer gatherer(map);
  gatherer.ask("view:fabric");
  gatherer.follow(page);
  gatherer.answer_open(most_bytes);
  gatherer.answer_open(most_bytes, "view:");
  for (const std::size_t limit = std::min(most_bytes, gatherer.text().size() + most_further_bytes);
       gatherer.answer_open(limit);) {
  }
  return gatherer.text();
}

}  // namespace

std::string_view explorer_html() { return web_file("explorer.html"); }

std::string saved_page(Json page, const FabricMap* map, const std::string& command) {
  page["made_by"] = {{"command", command}, {"version", closim_version()}};
  std::string html = fmt::format(R"({}<script type="application/json" id="page">{}</script>)",
                                 web_file("saved.html"), script_json(page));
  if (map != nullptr)
    html += fmt::format(
        R"(<script type="application/json" id="answers">{{{}}}</script>)",
        gather_answers(*map, page, most_page_bytes - std::min(html.size(), most_page_bytes / 10 * 9)));
  return html + '\n';
}

}  // namespace closim::serve
