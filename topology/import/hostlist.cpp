// Slurm's short form for many names, in which gpu[01-03,07],login means five hosts.
#include "topology/import/slurm_file.hpp"

#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "base/text.hpp"

namespace closim::inline imports {
namespace {

// A name in DNS has at most 253 characters. An item may be longer, for its ranges.
constexpr std::size_t longest_host_name = 255;

[[noreturn]] void refuse_brackets(std::string_view item, const Location& where) {
  throw InputError(where, fmt::format("the brackets of {} do not hold rising ranges of numbers; write them "
                                      "like gpu[01-18,20]",
                                      quote(item)));
}

void expand_after(const std::string& start, std::string_view rest, std::string_view item,
                  const Location& where, std::vector<std::string>& names) {
  const std::size_t open = rest.find('[');
  const std::size_t close = rest.find(']');
  const std::string name = start + std::string(rest.substr(0, open));
  if (name.size() > longest_host_name || names.size() == most_named_hosts)
    throw InputError(where, fmt::format("{} makes over {} names, or one of over {} characters; use narrower "
                                        "ranges, or a pattern like \"gpu*\"",
                                        quote(item), format_count(most_named_hosts), longest_host_name));
  if (open == std::string_view::npos && close == std::string_view::npos) return names.push_back(name);
  if (close == std::string_view::npos || close < open) refuse_brackets(item, where);
  // As in 01-03,07. A range keeps the width of its first number.
  for (const std::string_view range : split(rest.substr(open + 1, close - open - 1), ',')) {
    LineScanner in(range, {});
    in.next_line();
    const std::size_t width = in.rest().substr(0, in.rest().find_first_not_of("0123456789")).size();
    const std::optional<std::uint64_t> first = in.take_number();
    const std::optional<std::uint64_t> last = in.take("-") ? in.take_number() : first;
    if (!first || !last || *last < *first || !in.rest().empty()) refuse_brackets(item, where);
    for (std::uint64_t step = 0; step <= *last - *first; ++step)
      expand_after(name + fmt::format("{:0{}}", *first + step, width), rest.substr(close + 1), item, where,
                   names);
  }
}

}  // namespace

std::vector<std::string_view> split_hostlist(std::string_view hostlist) {
  std::vector<std::string_view> items;
  bool in_brackets = false;
  for (std::size_t start = 0, i = 0; i <= hostlist.size(); ++i) {
    if (i < hostlist.size()) {
      in_brackets = hostlist[i] == '[' || (in_brackets && hostlist[i] != ']');
      if (in_brackets || std::string_view(", \t\n").find(hostlist[i]) == std::string_view::npos) continue;
    }
    if (i > start) items.push_back(hostlist.substr(start, i - start));
    start = i + 1;
  }
  return items;
}

void expand_hostlist(std::string_view item, const Location& where, std::vector<std::string>& names) {
  expand_after("", item, item, where, names);
}

}  // namespace closim::inline imports
