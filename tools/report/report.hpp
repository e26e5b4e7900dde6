// What a command has to say, as headings, sentences and tables. The terminal prints one, and a page shows the
// same one.
#pragma once

#include "tools/report/table.hpp"

namespace closim::inline report {

class Report {
 public:
  // A page has a section for each.
  enum class Topic : std::uint8_t {
    summary,
    tenants,
    months,
    remedies,
    jobs,
    timeline,
    traffic,
    fabric,
    method
  };
  enum class Medium : std::uint8_t { both, terminal, page };

  struct Block {
    enum class Kind : std::uint8_t { heading, line, paragraph, table, list };

    Kind kind;
    Topic topic;
    Medium medium;
    std::string text;
    std::string_view indent;  // in the terminal
    Table table = Table("");
  };

  // Applies to what is added afterward.
  Report& about(Topic topic);
  // The terminal leaves out what `add` adds, if `when` is true.
  Report& page_only(const std::function<void()>& add, bool when = true);

  // What is empty is left out. The terminal wraps a paragraph, and not a line.
  Report& heading(std::string text) { return add(Block::Kind::heading, std::move(text), ""); }
  Report& line(std::string text, std::string_view indent = "  ") {
    return add(Block::Kind::line, std::move(text), indent);
  }
  Report& paragraph(std::string text, std::string_view indent = "  ") {
    return add(Block::Kind::paragraph, std::move(text), indent);
  }
  // A table's first row is its header, and a list has none.
  Report& table(Table table, std::string_view indent = "  ");
  Report& list(Table rows, std::string_view indent = "  ");
  // Text for the terminal alone, as it is.
  Report& terminal_text(std::string text);
  Report& blank_line() { return terminal_text("\n"); }

  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  // For the terminal.
  [[nodiscard]] std::string text() const;

 private:
  Report& add(Block::Kind kind, std::string text, std::string_view indent);

  Topic topic_ = Topic::summary;
  Medium medium_ = Medium::both;
  std::vector<Block> blocks_;
};

// For the terminal: a column for each of the shares, which divide the duration equally. A full one is `top`.
std::string column_picture(std::string_view title, std::span<const double> shares, double top,
                           double duration_s, int rows = 5);

}  // namespace closim::inline report
