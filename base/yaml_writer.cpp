#include "base/yaml_writer.hpp"

#include <fmt/format.h>
#include <vector>

namespace closim {

namespace {

constexpr std::size_t longest_inline = 80;

std::string scalar_yaml(const std::string& text) {
  const bool plain = !text.empty() && text.find_first_of(",[]{}#'\n") == std::string::npos &&
                     text.find(": ") == std::string::npos && text.find_first_of("\"!&*|>%@`?~ ") != 0 &&
                     !text.starts_with("- ") && !text.ends_with(':') && !text.ends_with(' ') &&
                     text != "null" && text != "-";
  return plain ? text : fmt::format("{:?}", text);
}

void append_block(const Value& value, const std::string& indent, std::string& text) {
  for (const Value& child : value.children) {
    if (text.empty() || text.back() == '\n') text += indent;
    const bool item = value.kind == Value::Kind::list;
    const std::string line = inline_yaml(child);
    text += item ? "- " : scalar_yaml(child.key) + ':';
    if (child.children.empty() || (!indent.empty() && line.size() <= longest_inline)) {
      text += fmt::format("{}{}\n", item ? "" : " ", line);
      continue;
    }
    if (!item) text += '\n';
    append_block(child, indent + "  ", text);
  }
}

}  // namespace

std::string inline_yaml(const Value& value) {
  if (value.is_scalar()) return scalar_yaml(value.text);
  std::vector<std::string> parts;
  for (const Value& child : value.children)
    parts.push_back(value.kind == Value::Kind::list
                        ? inline_yaml(child)
                        : fmt::format("{}: {}", scalar_yaml(child.key), inline_yaml(child)));
  return value.kind == Value::Kind::list ? fmt::format("[{}]", fmt::join(parts, ", "))
                                         : fmt::format("{{{}}}", fmt::join(parts, ", "));
}

std::string write_yaml(const Value& mapping) {
  std::string text;
  append_block(mapping, "", text);
  return text;
}

}  // namespace closim
