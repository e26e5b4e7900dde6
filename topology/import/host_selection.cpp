#include "topology/import/host_selection.hpp"

#include <fnmatch.h>

#include "base/format.hpp"

namespace closim::inline imports {
namespace {

// Each pattern is compared with each name.
constexpr std::uint64_t most_comparisons = 200'000'000;

void sort_uniquely(std::vector<std::uint32_t>& hosts) {
  std::ranges::sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
}

bool matches(std::string_view pattern, std::string_view name) {
  return fnmatch(std::string(pattern).c_str(), std::string(name).c_str(), FNM_NOESCAPE) == 0;
}

// The longest part of the name that the pattern's parentheses can match. It is empty if there are none.
std::optional<std::string> captured(std::string_view pattern, std::string_view name) {
  const std::size_t open = pattern.find('(');
  if (open == std::string_view::npos)
    return matches(pattern, name) ? std::optional<std::string>("") : std::nullopt;
  const std::size_t close = pattern.find(')');
  for (std::size_t start = 0; start <= name.size(); ++start) {
    if (!matches(pattern.substr(0, open), name.substr(0, start))) continue;
    for (std::size_t end = name.size(); end > start; --end) {
      if (matches(pattern.substr(close + 1), name.substr(end)) &&
          matches(pattern.substr(open + 1, close - open - 1), name.substr(start, end - start)))
        return std::string(name.substr(start, end - start));
    }
  }
  return std::nullopt;
}

class HostMatcher {
 public:
  HostMatcher(const std::vector<std::string>& names, std::string_view noun) : names_(names), noun_(noun) {
    for (std::uint32_t host = 0; host < names.size(); ++host) {
      const std::string& name = lowercase_.emplace_back(lowercase(names[host]));
      by_name_[name].push_back(host);
      if (const std::string alone = short_host_name(name); alone != name) by_name_[alone].push_back(host);
    }
  }

  // A file may list hosts that are on another fabric, so only a typed item must match.
  void add(std::string_view hostlist, const Location& where, bool typed, HostSelection& selection) {
    std::map<std::string, std::vector<std::uint32_t>> by_capture;
    for (const std::string_view item : split_hostlist(hostlist)) {
      check_parentheses(item, where);
      const std::size_t first = expanded_.size();
      expand_hostlist(item, where, expanded_);
      bool found = false;
      for (std::size_t i = first; i < expanded_.size(); ++i)
        found = match(expanded_[i], where, by_capture) || found;
      if (typed && !found) refuse(item, where);
    }
    for (auto& [text, hosts] : by_capture) {
      sort_uniquely(hosts);
      selection.groups.push_back({std::move(hosts), where});
    }
  }

  [[noreturn]] void refuse(std::string_view item, const Location& where) const {
    const std::size_t nearest = nearest_name(item, {names_.begin(), names_.end()}).value_or(0);
    throw InputError(where, fmt::format("no {} of the fabric matches {}; give names like {}", noun_,
                                        quote(item), quote(names_[nearest])));
  }

  void warn_of_unknown(std::string_view key, const Location& where, Warnings& warnings) const {
    if (unknown_.empty()) return;
    warnings.add("unknown-hosts",
                 fmt::format("'{}' names {} that the fabric lacks: {}.", key,
                             format_count(unknown_.size(), noun_), first_few(unknown_)),
                 where);
  }

 private:
  static void check_parentheses(std::string_view item, const Location& where) {
    const auto opening = std::ranges::count(item, '(');
    if (opening <= 1 && opening == std::ranges::count(item, ')') && item.find('(') <= item.find(')')) return;
    throw InputError(where, fmt::format("{} may have one pair of parentheses, around the part of a name that "
                                        "a rack's hosts share; write it like (rack*)-c*",
                                        quote(item)));
  }

  bool match(const std::string& name, const Location& where,
             std::map<std::string, std::vector<std::uint32_t>>& by_capture) {
    const std::string pattern = lowercase(name);
    if (pattern.find_first_of("*?(") == std::string::npos) {
      auto found = by_name_.find(pattern);
      if (found == by_name_.end()) found = by_name_.find(short_host_name(pattern));
      if (found == by_name_.end()) unknown_.push_back(quote(name));
      if (found != by_name_.end()) add_named(name, found->second, by_capture[""]);
      return found != by_name_.end();
    }
    comparisons_ += names_.size();
    if (comparisons_ > most_comparisons)
      throw InputError(where,
                       "there are too many patterns to compare with every host; use fewer, or a hostlist");
    bool found = false;
    for (std::uint32_t host = 0; host < names_.size(); ++host) {
      std::optional<std::string> text = captured(pattern, short_host_name(lowercase_[host]));
      if (!text) text = captured(pattern, lowercase_[host]);
      if (text) by_capture[*text].push_back(host);
      found = found || text.has_value();
    }
    return found;
  }

  // A name that is spelled exactly means that host alone.
  void add_named(const std::string& name, const std::vector<std::uint32_t>& alike,
                 std::vector<std::uint32_t>& hosts) const {
    const auto exact = std::ranges::find_if(alike, [&](std::uint32_t host) { return names_[host] == name; });
    if (exact != alike.end()) return hosts.push_back(*exact);
    hosts.insert(hosts.end(), alike.begin(), alike.end());
  }

  const std::vector<std::string>& names_;
  std::string_view noun_;
  std::vector<std::string> lowercase_;
  std::unordered_map<std::string, std::vector<std::uint32_t>> by_name_;
  std::vector<std::string> expanded_;
  std::vector<std::string> unknown_;  // in quotes
  std::uint64_t comparisons_ = 0;
};

const Schema hosts_file_schema{
    .name = "hosts",
    .keys = {{"file", Type::path, "",
              "A file that names the hosts: Slurm's slurm.conf, gres.conf, topology.conf or topology.yaml, "
              "the output of `scontrol show`, or a file with a host on each line."}}};

void select_from_file(Section section, HostMatcher& matcher, HostGroups groups, HostSelection& selection,
                      Warnings& warnings) {
  using Kind = SlurmRecord::Kind;
  selection.file = section.path("file");
  const std::string source = selection.file.string();
  std::vector<SlurmRecord> records =
      read_slurm_file(with_plain_spaces(read_text_file(selection.file, section.where("file"), largest_json)),
                      source, warnings);
  if (groups == HostGroups::nvlink_domains)
    std::erase_if(records,
                  [](const SlurmRecord& r) { return r.kind != Kind::block && r.kind != Kind::line; });
  if (records.empty())
    throw InputError({source, 1, 1},
                     groups == HostGroups::nvlink_domains
                         ? "the file lists no block; give each NVLink domain a line like 'BlockName=rack1 "
                           "Nodes=gpu[01-18]'"
                         : "the file lists no host; give it a name on each line");
  const SlurmRecord& first = *std::ranges::min_element(records, {}, &SlurmRecord::kind);
  for (const SlurmRecord& record : records) {
    if (record.kind != first.kind) continue;
    const std::size_t before = selection.groups.size();
    matcher.add(record.hostlist, record.where, false, selection);
    for (HostSelection::Group& group : std::span(selection.groups).subspan(before)) group.gpus = record.gpus;
  }
  if (selection.groups.empty()) matcher.refuse(trim(first.hostlist), first.where);
}

}  // namespace

std::vector<std::uint32_t> HostSelection::hosts() const {
  std::vector<std::uint32_t> all;
  for (const Group& group : groups) all.insert(all.end(), group.hosts.begin(), group.hosts.end());
  sort_uniquely(all);
  return all;
}

Key hosts_key(std::string_view name, std::string_view help) {
  return section_key(name, "", help, hosts_file_schema, Type::hosts);
}

std::string short_host_name(std::string_view name) {
  const bool is_address = name.find_first_not_of("0123456789.*?") == std::string_view::npos;
  return lowercase(is_address ? name : name.substr(0, name.find('.')));
}

HostSelection select_hosts(Section& section, std::string_view key, const std::vector<std::string>& names,
                           std::string_view noun, Warnings& warnings, HostGroups groups) {
  HostSelection selection;
  HostMatcher matcher(names, noun);
  const Value& value = section.raw(key);
  if (value.kind == Value::Kind::mapping)
    select_from_file(section.section(key), matcher, groups, selection, warnings);
  if (value.is_scalar()) matcher.add(value.text, value.where, true, selection);
  for (const Value& item : value.children) {
    if (value.kind != Value::Kind::list) break;
    std::string hostlist = item.text;
    for (const Value& name : item.children) hostlist += ' ' + name.text;
    matcher.add(hostlist, item.where, true, selection);
  }
  if (selection.groups.empty())
    section.fail(key,
                 fmt::format("'{}' names no host; give names like {}, or remove it", key, quote(names[0])));
  matcher.warn_of_unknown(key, section.where(key), warnings);
  return selection;
}

}  // namespace closim::inline imports
