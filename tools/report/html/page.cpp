#include "tools/report/html/page.hpp"

#include <fmt/core.h>

namespace closim {
namespace {

constexpr std::string_view page_style = R"(
body{font:16px/1.45 system-ui,sans-serif;color:#1a1a1a;background:#fff;max-width:1120px;margin:2rem auto;padding:0 1rem}
.answer{font-size:1.2rem;border-left:4px solid #0072b2;padding-left:1rem}
.note{color:#555}
.charts{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(480px,100%),1fr));gap:0 2rem}
figure{margin:1rem 0}figcaption{font-weight:600}
svg{max-width:100%;height:auto;font-size:12px}
.legend span{display:inline-block;margin-right:1.5rem}
.table{overflow-x:auto}
table{border-collapse:collapse;font-variant-numeric:tabular-nums}
td,th{padding:.2rem .8rem;border-bottom:1px solid #ddd;text-align:right}td:last-child{text-align:left}
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text)
    std::string_view("<>&\"'").find(c) == std::string_view::npos
        ? escaped += c
        : escaped += fmt::format("&#{};", static_cast<int>(c));
  return escaped;
}

std::string html_table(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<div class=table><table>";
  for (const std::vector<std::string>& row : rows) {
    html += "\n<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", escape_html(cell));
  }
  return html + "</table></div>\n";
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     escape_html(title), page_style, body);
}

}  // namespace closim
