#include "sim/study/plain_words.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline study {
namespace {

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.size() < 10 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::size_t whole_number(std::string_view text) { return std::stoul(std::string(text)); }

std::string in_words(std::string_view step) {
  static const std::map<std::string_view, std::string_view> spelled = {{"gpu", "GPU"},
                                                                       {"gpus", "GPUs"},
                                                                       {"nic", "NIC"},
                                                                       {"nics", "NICs"},
                                                                       {"mtu", "MTU"},
                                                                       {"up", "uplinks"},
                                                                       {"down", "downlinks"},
                                                                       {"op", "operation"},
                                                                       {"usd", "price"},
                                                                       {"tp", "tensor parallelism"},
                                                                       {"pp", "pipeline stages"},
                                                                       {"dp", "data parallelism"},
                                                                       {"ep", "expert parallelism"},
                                                                       {"cp", "context parallelism"}};
  Names words = split(step, '_');
  for (std::string_view& word : words) {
    if (spelled.contains(word)) word = spelled.at(word);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

// What is set, and of which of several things.
struct Subject {
  std::string noun;
  std::string owner;
};

Subject subject_of(std::string_view key) {
  const Names steps = split(key, '.');
  std::vector<std::string> words;
  std::string owner;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const std::string_view step = steps[at];
    const bool is_last = at + 1 == steps.size();
    if (!is_last && is_whole_number(steps[at + 1])) {
      ++at;
      const std::size_t index = whole_number(steps[at]);
      if (step == "levels") {
        owner = fmt::format(" for each {}", switch_tier_name(index));
      } else if (step == "jobs") {
        owner = index > 0 ? fmt::format(" of job {}", index + 1) : "";
      } else {
        words.push_back(in_words(step));
        owner += fmt::format(" (item {})", index + 1);
      }
      continue;
    }
    const bool is_kind_of_job = steps[0] == "jobs" && at == 2 && step != "placement";
    const bool only_groups = !is_last && (at == 0 || is_kind_of_job || step == "packet");
    const bool is_shorthand = at > 0 && find_name(step, {"base", "strategy"});
    if (!only_groups && !is_shorthand) words.push_back(in_words(step));
  }
  return {words.empty() ? in_words(steps[0]) : fmt::format("{}", fmt::join(words, " ")), owner};
}

// [1,7] becomes "1:1 then 7:1".
std::string plain_ratios(std::string value) {
  std::erase_if(value, [](char c) { return std::string_view("[] \"'").find(c) != std::string_view::npos; });
  std::vector<std::string> ratios;
  for (const std::string_view ratio : split(value, ','))
    ratios.push_back(fmt::format("{}{}", ratio, ratio.find(':') == std::string_view::npos ? ":1" : ""));
  return fmt::format("{}", fmt::join(ratios, " then "));
}

}  // namespace

std::string plain_key(std::string_view key) {
  const auto [noun, owner] = subject_of(key);
  return noun + owner;
}

std::string plain_setting(std::string_view key, const std::string& value) {
  const auto [noun, owner] = subject_of(key);
  if (value.empty()) return fmt::format("the default {}{}", noun, owner);
  if (noun.ends_with("oversubscription")) return fmt::format("{} {}{}", plain_ratios(value), noun, owner);
  if (value == "true" || value == "false")
    return fmt::format("{}{} {}", noun, owner, value == "true" ? "on" : "off");
  if (is_whole_number(value) && noun.ends_with('s'))
    return format_count(whole_number(value), std::string_view(noun).substr(0, noun.size() - 1)) + owner;
  if (value == "none") return fmt::format("no {}{}", noun, owner);
  const bool is_name = std::isalpha(static_cast<unsigned char>(value[0])) != 0;
  return is_name ? fmt::format("{} {}{}", value, noun, owner) : fmt::format("{}{} at {}", noun, owner, value);
}

}  // namespace closim::inline study
