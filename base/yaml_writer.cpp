// Writes a document as YAML.
#include "base/document.hpp"

#include <yaml-cpp/emitter.h>
#include <limits>

namespace closim::inline base {
namespace {

constexpr std::size_t longest_inline = 80;

// Sweep folders store this text and compare it on resuming, so it has quotes in more cases than YAML needs.
void emit_text(YAML::Emitter& out, const std::string& text) {
  if (text.find_first_of(",[]{}#'") != std::string::npos || text.find_first_of("?~") == 0)
    out << YAML::DoubleQuoted;
  out << text;
}

// Collections more than `block_levels` deep go on one line if they are short.
void emit(YAML::Emitter& out, const Value& value, int block_levels) {
  if (value.is_scalar()) return emit_text(out, value.text);
  const bool list = value.kind == Value::Kind::list;
  if (value.children.empty() || (block_levels <= 0 && inline_yaml(value).size() <= longest_inline))
    out << YAML::Flow;
  out << (list ? YAML::BeginSeq : YAML::BeginMap);
  for (const Value& child : value.children) {
    if (!list) emit_text(out, child.key);
    emit(out, child, block_levels - 1);
  }
  out << (list ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

std::string inline_yaml(const Value& value) {
  YAML::Emitter out;
  out.SetSeqFormat(YAML::Flow);
  out.SetMapFormat(YAML::Flow);
  emit(out, value, std::numeric_limits<int>::max());
  return out.c_str();
}

std::string write_yaml(const Value& mapping) {
  YAML::Emitter out;
  emit(out, mapping, 2);
  return std::string(out.c_str()) + '\n';
}

}  // namespace closim::inline base
