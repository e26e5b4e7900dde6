// Edits a document: as --set does, and so that it runs from any folder.
#include "base/document.hpp"

#include <iterator>

#include "base/format.hpp"
#include "base/parse_units.hpp"
#include "base/text.hpp"

namespace closim::inline base {
namespace {

bool is_index(std::string_view step) {
  return step.find_first_not_of("0123456789") == std::string_view::npos;
}

Value& list_item(Value& list, std::string_view step, const Location& where) {
  if (!is_index(step)) {
    throw InputError(where, fmt::format("{0} is a list; put an index before {1}, as in {2}.0.{3}",
                                        quote(list.key), quote(step), list.key, step));
  }
  const std::uint64_t index = parse_count(step, where);
  if (index > list.children.size()) {
    throw InputError(where, fmt::format("{} has {}; indices count from 0", quote(list.key),
                                        format_count(list.children.size(), "item")));
  }
  if (index == list.children.size()) list.children.emplace_back().where = where;
  return *std::next(list.children.begin(), static_cast<std::ptrdiff_t>(index));
}

Value& step_into(Value& parent, std::string_view step, const Location& where) {
  if (step.empty()) throw InputError(where, "the key has an empty part; write it like fabric.gpus=1024");
  if (parent.kind != Value::Kind::list && parent.kind != Value::Kind::mapping) {
    // A scalar becomes the first item of a new list, or the shorthand name of a new mapping: with
    // `host: dgx-h100`, setting host.nics keeps dgx-h100 as the base.
    if (is_index(step) && parent.is_scalar()) parent.children.emplace_back(parent);
    parent.kind = is_index(step) ? Value::Kind::list : Value::Kind::mapping;
  }
  if (parent.kind == Value::Kind::list) return list_item(parent, step, where);
  if (Value* const child = parent.find(step); child != nullptr) return *child;
  Value added;
  added.where = where;
  added.from_flag = true;
  added.implied = true;
  return parent.put(step, added);
}

}  // namespace

void apply_override(Value& document, const std::string& assignment, const std::string& flag) {
  const Location where{flag};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos) throw InputError(where, "this has no '='; write it like fabric.gpus=1024");
  Value* target = &document;
  constexpr std::ptrdiff_t most_steps = 32;
  if (std::ranges::count(assignment.substr(0, equals), '.') > most_steps)
    throw InputError(where, "the key has too many parts; write it like fabric.gpus=1024");
  for (const std::string_view step : split(trim(std::string_view(assignment).substr(0, equals)), '.')) {
    target = &step_into(*target, step, where);
  }
  Value value = parse_yaml(assignment.substr(equals + 1), flag);
  value.relocate(where);
  value.set_key(target->key);
  value.from_flag = true;
  *target = std::move(value);
}

void resolve_as_read(Value& written, const Value& filled) {
  if (written.is_scalar()) {
    const Value* const file = filled.is_scalar() ? &filled : filled.find("file");
    if (file != nullptr && file->text.starts_with('/')) written.text = file->text;
  } else if (written.kind == Value::Kind::mapping) {
    written.text.clear();  // a shorthand, which `filled` has as an implied key
    written.children.remove_if([&](const Value& child) {
      return child.kind == Value::Kind::empty || filled.find(child.key) == nullptr;
    });
    for (Value& child : written.children) resolve_as_read(child, *filled.find(child.key));
    for (const Value& child : filled.children) {
      if (child.implied && written.find(child.key) == nullptr) written.put(child.key, child);
    }
  } else if (written.children.size() == filled.children.size()) {
    auto other = filled.children.begin();
    for (Value& child : written.children) resolve_as_read(child, *other++);
  }
}

}  // namespace closim::inline base
