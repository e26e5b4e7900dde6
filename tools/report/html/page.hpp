// A web page that needs nothing but itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace closim {

// For an element's content or a quoted attribute.
std::string escape_html(std::string_view text);

// The first row is the header. The cells are plain text.
std::string html_table(const std::vector<std::vector<std::string>>& rows);

std::string html_page(std::string_view title, std::string_view body);

}  // namespace closim
