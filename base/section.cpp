#include "base/section.hpp"

#include "base/parse_units.hpp"

namespace closim::inline base {
namespace {

// The least deep section that has such a key, as in "jobs.0.training". It is empty for the root itself.
std::optional<std::string> section_with(std::string_view name, const Schema& root) {
  std::deque<std::pair<const Schema*, std::string>> open = {{&root, ""}};
  for (std::set<const Schema*> seen = {&root}; !open.empty(); open.pop_front()) {
    const auto [schema, path] = open.front();
    for (const Key& key : schema->keys) {
      if (key.name == name) return path;
      if (key.schema == nullptr || seen.contains(key.schema)) continue;
      seen.insert(key.schema);
      open.emplace_back(key.schema, fmt::format("{}{}{}{}", path, path.empty() ? "" : ".", key.name,
                                                key.type == Type::sections ? ".0" : ""));
    }
  }
  return std::nullopt;
}

std::string fix_of_unknown(const std::string& key, const Names& known, const Schema& root) {
  if (key.find(':') != std::string::npos) return "put a space after the colon";
  if (key.find_first_not_of("0123456789") == std::string::npos)
    return "a comma ends a value inside braces, so write a number like 100_000 or 100k there";
  const std::optional<std::string> home = section_with(key, root);
  if (!home) return suggest(key, known);
  return fmt::format(
      "{} Or {}",
      home->empty() ? "move it to the top level." : fmt::format("move it, to make {}.{}.", *home, key),
      suggest(key, known));
}

}  // namespace

Section::Section(Value& mapping, const Schema& schema, InputFolder folder, const Value& kinds,
                 Problems* unknown, const Schema* root)
    : mapping_(&mapping),
      schema_(&schema),
      root_(root != nullptr ? root : &schema),
      folder_(std::move(folder)),
      catalog_(&kinds),
      unknown_(unknown) {
  expand_shorthand();
  check_keys();
  if (schema.catalog.empty()) return;
  if (unknown_ == nullptr) {
    inherit_from_catalog();
  } else {
    unknown_->attempt([this] { inherit_from_catalog(); });
  }
}

void Section::expand_shorthand() {
  if (mapping_->kind == Value::Kind::list || (!mapping_->text.empty() && schema_->shorthand.empty())) {
    fail({}, fmt::format("expected the keys of {} here; write 'key: value' lines with {}", schema_->name,
                         prose_list(names_of(schema_->keys))));
  }
  mapping_->kind = Value::Kind::mapping;
  if (!mapping_->text.empty() && !has(schema_->shorthand)) {
    Value name;
    name.kind = Value::Kind::text;
    name.text = mapping_->text;
    name.where = mapping_->where;
    const bool is_file =
        !schema_->file_suffix.empty() && lowercase(name.text).ends_with(schema_->file_suffix);
    name.implied = true;
    // Errors name the key that the user wrote.
    mapping_->put(is_file ? "file" : schema_->shorthand, name).where = mapping_->where;
  }
  mapping_->text.clear();
}

void Section::check_keys() {
  const Names known = names_of(schema_->keys);
  Problems own;
  for (const Value& child : mapping_->children) {
    if (std::ranges::find(known, child.key) != known.end()) continue;
    (unknown_ != nullptr ? *unknown_ : own)
        .add({child.key_where, fmt::format("unknown key {} in {}; {}", quote(child.key), schema_->name,
                                           fix_of_unknown(child.key, known, *root_))});
  }
  own.raise();
  // `--set key=` takes a key out, so that its default applies again. So does a name that is left blank.
  mapping_->children.remove_if(
      [](const Value& v) { return v.kind == Value::Kind::empty && (v.from_flag || v.key == "name"); });
}

void Section::inherit_from_catalog() {
  if (!has("base") && declaration("base").fallback.empty()) return;
  Value& base = scalar("base");
  const Value& entry = catalog_entry(*catalog_, schema_->catalog, base.text, base.where);
  base.text = entry.key;
  for (const Value& field : entry.children) {
    if (has(field.key)) build_on(field.key, field);
    if (field.key == "source" || has(field.key)) continue;
    Value& copy = mapping_->put(field.key, field);
    copy.inherited = true;
    // Errors point at a user's own catalog, but never into the built-in one.
    if (is_built_in(field.where)) copy.relocate(base.where);
  }
  check_keys();
}

const Key& Section::declaration(std::string_view key) const {
  const auto declared = std::ranges::find(schema_->keys, key, &Key::name);
  CLOSIM_ASSERT(declared != schema_->keys.end());
  return *declared;
}

bool Section::takes_default(std::string_view key) const { return !has(key) || mapping_->find(key)->implied; }

void Section::fill_here(std::string_view key, Value usual) {
  usual.relocate(where());
  fill(key, usual);
}

void Section::fill(std::string_view key, const std::string& yaml) {
  if (takes_default(key)) fill_here(key, parse_yaml(yaml, "default"));
}

void Section::fill(std::string_view key, const Value& value) {
  if (has(key)) {
    build_on(key, value);
  } else {
    mapping_->put(key, value);
  }
}

void Section::build_on(std::string_view key, const Value& usual) {
  Value* const given = mapping_->find(key);
  const auto declared = std::ranges::find(schema_->keys, key, &Key::name);
  if (given == nullptr || !given->implied || given->is_scalar() || declared == schema_->keys.end() ||
      declared->schema == nullptr)
    return;
  const Schema& part = *declared->schema;
  const auto is_given = [&](std::string_view name) { return given->find(name) != nullptr; };
  if (part.catalog.empty() || is_given("base") ||
      (!part.defining.empty() && std::ranges::all_of(part.defining, is_given)))
    return;
  const auto add = [&](std::string_view name, const Value& field) {
    if (!is_given(name)) given->put(name, field).implied = true;
  };
  if (usual.is_scalar()) add("base", usual);
  for (const Value& field : usual.children) {
    if (!field.inherited) add(field.key, field);
  }
}

void Section::forget(const Names& keys) {
  mapping_->children.remove_if(
      [&](const Value& v) { return !v.from_flag && std::ranges::find(keys, v.key) != keys.end(); });
}

void Section::drop_inherited(const Names& keys) {
  mapping_->children.remove_if(
      [&](const Value& v) { return v.inherited && std::ranges::find(keys, v.key) != keys.end(); });
}

void Section::refuse(const Names& keys, std::string_view reason) const {
  Problems problems;
  for (const std::string_view key : keys) {
    if (has(key)) problems.add({where(key), fmt::format("{}; remove '{}'", reason, key)});
  }
  problems.raise();
}

bool Section::is_open(std::string_view key) {
  mapping_->children.remove_if([&](const Value& v) {
    return v.key == key && find_name(v.text, {"auto", "all"});
  });
  return !has(key);
}

std::string_view Section::one_of(const Names& keys) {
  const auto listed = [&](const Value& child) { return std::ranges::find(keys, child.key) != keys.end(); };
  if (std::ranges::any_of(mapping_->children, [&](const Value& v) { return listed(v) && v.from_flag; })) {
    forget(keys);
  }
  Names given;
  for (const std::string_view key : keys) {
    if (has(key)) given.push_back(key);
  }
  if (given.empty()) fail({}, fmt::format("{} needs one of {}; add one", schema_->name, prose_list(keys)));
  if (given.size() > 1) {
    throw InputError(mapping_->find(given.back())->key_where,
                     fmt::format("{} has {}, which exclude each other; keep one", schema_->name,
                                 prose_list(given, "and")));
  }
  return given.front();
}

Value& Section::value(std::string_view key) {
  const Key& declared = declaration(key);
  if (!has(key) && declared.fallback.empty()) {
    const std::string listed = schema_->catalog.empty()
                                   ? ""
                                   : fmt::format(", or name one from 'closim catalog {}'", schema_->catalog);
    fail({}, fmt::format("{} needs '{}'; add it{}. {}", schema_->name, key, listed, declared.help));
  }
  const bool given = has(key);
  if (!declared.fallback.empty() && takes_default(key)) fill_here(key, declared.parsed_fallback());
  if (!given) mapping_->find(key)->inherited = true;
  return *mapping_->find(key);
}

Value& Section::scalar(std::string_view key) {
  Value& found = value(key);
  if (!found.is_scalar()) {
    fail(key, fmt::format("'{}' takes a single value; give it one. {}", key, declaration(key).help));
  }
  return found;
}

void Section::check_range(std::string_view key, double number) {
  const Key& declared = declaration(key);
  if (number < declared.least || number > declared.most) {
    fail(key, fmt::format("'{}' cannot be {}; give a value from {} to {}", key, number, declared.least,
                          declared.most));
  }
  Value& found = scalar(key);
  found.kind = Value::Kind::number;
  found.text = fmt::format("{}", number);
}

std::uint64_t Section::big_count(std::string_view key) {
  const std::uint64_t count = parse_count(scalar(key).text, where(key));
  check_range(key, static_cast<double>(count));
  return count;
}

bool Section::is_auto(std::string_view key) {
  Value& found = scalar(key);
  if (lowercase(found.text) == "auto") found.text = "auto";
  return found.text == "auto";
}

std::optional<std::uint32_t> Section::count_or_auto(std::string_view key) {
  return is_auto(key) ? std::nullopt : std::optional(count(key));
}

double Section::number(std::string_view key) {
  const Type type = declaration(key).type;
  const std::string_view text = scalar(key).text;
  if (type == Type::dollars) return parse_dollars(text, where(key));
  if (type == Type::power) return parse_power(text, where(key));
  const std::string_view share = trim(text);
  const bool is_share = type == Type::share || type == Type::share_or_auto;
  if (!is_share && share.ends_with('%') && declaration(key).least == 1)
    fail(key, fmt::format("'{}' is a multiple, and not a percentage; write 1.05 for 5% more", key));
  const double number = is_share ? parse_share(text, where(key)) : parse_number(text, where(key));
  // Few shares may pass 100%, and only when written so.
  const double most = declaration(key).most;
  if (is_share && number > 1 && (!share.ends_with('%') || most <= 1 || most >= 1e9))
    fail(key, fmt::format("'{}' cannot be {}; write a share like 0.05 or 5%", key, share));
  check_range(key, number);
  return number;
}

std::vector<double> Section::ratios(std::string_view key) {
  std::vector<double> ratios;
  const auto read = [&](Value& item) {
    if (!item.is_scalar()) throw InputError(item.where, "expected a ratio; write one like 3, 1.5 or \"3:1\"");
    ratios.push_back(parse_ratio(item.text, item.where));
    if (item.text.find(':') != std::string::npos) return;
    item.kind = Value::Kind::number;
    item.text = fmt::format("{}", ratios.back());
  };
  Value& found = value(key);
  if (found.kind == Value::Kind::list && !found.children.empty()) {
    for (Value& item : found.children) read(item);
  } else {
    read(found);
  }
  return ratios;
}

bool Section::flag(std::string_view key) {
  Value& found = scalar(key);
  const auto spelling = find_name(found.text, {"false", "true", "off", "on", "no", "yes"});
  if (!spelling) fail(key, fmt::format("'{}' cannot be {}; write true or false", key, quote(found.text)));
  const bool on = *spelling % 2 == 1;
  found.kind = Value::Kind::flag;
  found.text = on ? "true" : "false";
  return on;
}

std::string Section::text(std::string_view key) {
  const std::string& text = scalar(key).text;
  if (std::ranges::any_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; })) {
    fail(key, fmt::format("'{}' holds a control character; write it as plain text on one line", key));
  }
  return text;
}

std::string Section::joined_text(std::string_view key, char separator) {
  if (Value& list = value(key); list.kind == Value::Kind::list) {
    for (const Value& item : list.children)
      list.text += (list.text.empty() ? "" : std::string(1, separator)) + item.text;
    list.children.clear();
    list.kind = Value::Kind::text;
  }
  return text(key);
}

std::filesystem::path Section::path(std::string_view key) {
  Value& found = scalar(key);
  // A path typed on the command line is relative to where it was typed.
  const bool typed = found.where.line == 0 && folder_.access == FileAccess::any;
  std::filesystem::path resolved = ((typed ? "." : folder_.path) / text(key)).lexically_normal();
  folder_.require_access(resolved, found.where);
  found.text = std::filesystem::absolute(resolved).string();
  return resolved;
}

Bytes Section::size(std::string_view key) {
  Value& found = scalar(key);
  const Bytes size = parse_size(found.text, found.where);
  if (found.text == std::to_string(size.value)) found.kind = Value::Kind::number;
  return size;
}

BitRate Section::rate(std::string_view key) { return parse_rate(scalar(key).text, where(key)); }

Time Section::time(std::string_view key) {
  const Time time = parse_time(scalar(key).text, where(key));
  if (time.seconds() > declaration(key).most)
    fail(key, fmt::format("'{}' can be at most {} s; check its unit", key, declaration(key).most));
  return time;
}

Duration Section::duration(std::string_view key) { return parse_duration(scalar(key).text, where(key)); }

std::size_t Section::choice_index(std::string_view key) {
  Value& found = scalar(key);
  const Names& choices = declaration(key).choices;
  const auto index = find_name(found.text, choices);
  if (!index)
    fail(key, fmt::format("unknown {} {}; {}", key, quote(found.text), suggest(found.text, choices)));
  found.text = choices[*index];
  return *index;
}

std::vector<std::uint32_t> Section::indices(std::string_view key, std::uint32_t limit) {
  const Location place = where(key);
  return parse_indices(joined_text(key, ','), limit, place);
}

Value& Section::mapping(std::string_view key) {
  Value& found = value(key);
  if (found.kind == Value::Kind::empty) found.kind = Value::Kind::mapping;
  if (found.kind != Value::Kind::mapping)
    fail(key, fmt::format("'{}' is a mapping; write 'name: value' pairs. {}", key, declaration(key).help));
  return found;
}

const Value& Section::counts(std::string_view key) {
  Value& found = mapping(key);
  for (Value& entry : found.children) {
    entry.text = std::to_string(parse_count(entry.text, entry.where));
    entry.kind = Value::Kind::number;
  }
  return found;
}

Section Section::inner(Value& mapping, std::string_view key) const {
  Section section(mapping, *declaration(key).schema, folder_, *catalog_, unknown_, root_);
  section.outer_ = outer_;
  section.outer_.push_back(mapping_);
  return section;
}

Section Section::section(std::string_view key, std::string_view base) {
  Value& found = value(key);
  if (!base.empty() && found.text.empty() && found.find("base") == nullptr) found.text = base;
  return inner(found, key);
}

Section Section::section_like(std::string_view key, std::string_view like) {
  const Value* usual = like != key ? mapping_->find(like) : nullptr;
  for (auto outer = outer_.rbegin(); usual == nullptr && outer != outer_.rend(); ++outer)
    usual = (*outer)->find(like);
  if (usual != nullptr) build_on(key, *usual);
  return section(key);
}

std::vector<Section> Section::sections(std::string_view key) {
  Value& list = value(key);
  if (list.kind == Value::Kind::empty) list.kind = Value::Kind::list;
  if (list.kind != Value::Kind::list)
    fail(key, fmt::format("'{}' is a list; start each item with '- '", key));
  std::vector<Section> items;
  for (Value& item : list.children) items.push_back(inner(item, key));
  return items;
}

Location Section::where(std::string_view key) const {
  const Value* const found = mapping_->find(key);
  return found != nullptr ? found->where : mapping_->where;
}

void Section::fail(std::string_view key, const std::string& message) const {
  throw InputError(where(key), message);
}

}  // namespace closim::inline base
