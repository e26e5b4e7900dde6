// Text for a terminal: aligned columns, wrapped paragraphs and words for a shell.
#pragma once

#include "base/standard.hpp"

namespace closim::inline report {

using Cells = std::vector<std::vector<std::string>>;

// Where a click on a table's row leads, on a page.
struct RowTarget {
  std::string part = {};                   // of the fabric, as in link:12
  std::vector<std::string> settings = {};  // that change the scenario, as --set takes them
};

class Table {
 public:
  // `alignment` has a letter for each column: l for left, r for right.
  explicit Table(std::string_view alignment, Cells rows = {})
      : alignment_(alignment), rows_(std::move(rows)) {}

  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  void add(std::vector<std::string> row, RowTarget target) {
    targets_[rows_.size()] = std::move(target);
    add(std::move(row));
  }
  [[nodiscard]] const std::string& alignment() const { return alignment_; }
  [[nodiscard]] const std::map<std::size_t, RowTarget>& targets() const { return targets_; }
  [[nodiscard]] const Cells& cells() const { return rows_; }
  // Leaves out the columns with nothing under their header. The rows must be full.
  [[nodiscard]] Table without_empty_columns() const;
  [[nodiscard]] std::string text(std::string_view indent = "  ") const;

 private:
  std::string alignment_;
  Cells rows_;
  std::map<std::size_t, RowTarget> targets_;  // by row
};

// Breaks a paragraph into lines that fit a terminal.
std::string wrap(std::string_view paragraph, std::string_view indent = "  ");

std::string shell_word(std::string_view word);

// --set and each KEY=VALUE.
std::string set_flags(const std::vector<std::string>& settings);

}  // namespace closim::inline report
