#include "tools/pages/page.hpp"

#include "tools/pages/fabric_map.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline pages {
namespace {

constexpr std::array<std::string_view, 9> topic_titles = {"Results",  "Tenants", "Goodput",
                                                          "Remedies", "Jobs",    "Timeline",
                                                          "Traffic",  "Fabric",  "Limits of the model"};

Json block_json(const Report::Block& block) {
  using Kind = Report::Block::Kind;
  if (!block.text.empty())
    return {{"kind", block.kind == Kind::heading ? "heading" : "text"}, {"text", block.text}};
  Json targets = Json::object();
  for (const auto& [row, target] : block.table.targets()) {
    if (!target.part.empty()) targets[std::to_string(row)] = {{"part", target.part}};
    if (!target.settings.empty()) targets[std::to_string(row)] = {{"settings", target.settings}};
  }
  return {{"kind", "table"},
          {"has_header", block.kind == Kind::table},
          {"alignment", block.table.alignment()},
          {"rows", block.table.cells()},
          {"targets", targets}};
}

}  // namespace

double significant(double number, int digits) {
  return std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr);
}

Json blocks_json(const Report& report) {
  Json blocks = Json::array();
  for (const Report::Block& block : report.blocks()) {
    if (block.medium != Report::Medium::terminal) blocks.push_back(block_json(block));
  }
  return blocks;
}

void Page::add(const Report& report) {
  for (const Report::Block& block : report.blocks()) {
    if (block.medium != Report::Medium::terminal) add(block.topic, block_json(block));
  }
}

void Page::add(Report::Topic topic, Json block) {
  if (!block.is_null()) sections_[topic].push_back(std::move(block));
}

void Page::add(const Warnings& warnings) {
  constexpr std::size_t most = 200;
  std::ranges::transform(std::span(warnings).first(std::min(warnings.size(), most)),
                         std::back_inserter(warnings_), warning_text);
  if (warnings.size() > most)
    warnings_.push_back(fmt::format("--json lists the other {}.", warnings.size() - most));
}

Json Page::json() const {
  Json json = {{"title", title_},     {"answer", answer_},     {"subjects", subjects_},
               {"figures", figures_}, {"warnings", warnings_}, {"sections", Json::array()}};
  for (const auto& [topic, blocks] : sections_)
    json["sections"].push_back(
        {{"title", topic_titles.at(static_cast<std::size_t>(topic))}, {"blocks", blocks}});
  if (map) json["map"] = map->overview();
  return json;
}

}  // namespace closim::inline pages
