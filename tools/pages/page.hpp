// What the front end draws: an answer, a map of the fabric, and sections of text, tables and charts.
// tools/web/page/types.ts describes its JSON.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "tools/report/report.hpp"

namespace closim::inline pages {

class FabricMap;

// To so many significant digits, which keeps a page small.
double significant(double number, int digits = 5);

// Of those that a page shows.
Json blocks_json(const Report& report);

class Page {
 public:
  Page(std::string title, std::string answer) : title_(std::move(title)), answer_(std::move(answer)) {}

  void add(const Report& report);
  // A chart or a drawing, unless it is null.
  void add(Report::Topic topic, Json block);
  void add(const Warnings& warnings);
  // What a scenario of the page is.
  void add_subject(std::string summary) { subjects_.push_back(std::move(summary)); }
  // One of the few numbers under the answer.
  void add_figure(std::string value, std::string label) {
    figures_.push_back({std::move(value), std::move(label)});
  }

  [[nodiscard]] Json json() const;

  std::shared_ptr<const FabricMap> map;  // null if it draws no fabric

 private:
  std::string title_;
  std::string answer_;
  std::vector<std::string> subjects_;
  Cells figures_;
  std::vector<std::string> warnings_;
  std::map<Report::Topic, std::vector<Json>> sections_;
};

}  // namespace closim::inline pages
