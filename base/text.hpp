// Small string helpers: splitting, lists in prose, and finding the name that a user meant.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

using Names = std::vector<std::string_view>;

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
Names split(std::string_view text, char separator);

// Orders runs of digits by their value, so that node9 comes before node10.
bool natural_less(std::string_view a, std::string_view b);

// "a, b or c", with the given last word.
std::string prose_list(const Names& items, std::string_view last_word = "or");
std::string prose_list(const std::vector<std::string>& items, std::string_view last_word = "or");
// "a, b, c and 7 more".
std::string first_few(std::vector<std::string> items);

// With U+FFFD, the replacement character, for the bytes that are not UTF-8.
std::string valid_utf8(std::string_view text);

// With a plain space for each no-break space, which text gets when it is copied from a web page.
std::string with_plain_spaces(std::string text);

// The start of a user's text that is too long for a message, with control characters replaced.
std::string shortened(std::string_view text);
// The user's text in quotes for a message, shortened.
std::string quote(std::string_view text);

// As valid UTF-8, with a ? for each control character, except line ends and tabs.
std::string printable(std::string_view raw);

// Finds a name, ignoring letter case, dashes, underscores and blanks.
std::optional<std::size_t> find_name(std::string_view name, const Names& names);

// The name that the user most likely meant, if any is near.
std::optional<std::size_t> nearest_name(std::string_view name, const Names& names);
// The fix for an unknown name: the nearest valid one if any is near, otherwise all of them.
std::string suggest(std::string_view name, const Names& names);

// With a dash for all but letters and digits, and none in front: "_a b" gives "a-b".
std::string dashed_name(std::string name);

using TextSink = std::function<void(std::string_view)>;

}  // namespace closim::inline base
