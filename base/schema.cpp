// How each type of key is declared, read into its member, and checked on its own.
#include "base/schema.hpp"

#include <future>

#include "base/section.hpp"

namespace closim::inline base {
namespace {

// A search reads thousands of scenarios, and most of their keys take the default.
std::function<const Value&()> parsed_once(std::string_view yaml) {
  const std::shared_future<Value> parsed =
      std::async(std::launch::deferred, [yaml] { return parse_yaml(std::string(yaml), "default"); });
  return [parsed]() -> const Value& { return parsed.get(); };
}

}  // namespace

// A default of `auto` lets a key be that too.
Key::Key(std::string_view name, Type type, std::string_view fallback, std::string_view help, double least,
         double most)
    : name(name),
      type(type),
      fallback(fallback == required ? "" : fallback),
      help(help),
      least(least),
      most(most),
      is_required(fallback == required),
      parsed_fallback(parsed_once(this->fallback)) {
  if (fallback == "auto" && type == Type::count) this->type = Type::count_or_auto;
  if (fallback == "auto" && type == Type::size) this->type = Type::size_or_auto;
  if (fallback == "auto" && type == Type::share) this->type = Type::share_or_auto;
  if (fallback == "auto" && type == Type::duration) this->type = Type::duration_or_auto;
}

Key choice_key(std::string_view name, std::string_view fallback, std::string_view help, Names choices) {
  Key key(name, Type::choice, fallback, help);
  key.choices = std::move(choices);
  return key;
}

Key section_key(std::string_view name, std::string_view fallback, std::string_view help, const Schema& schema,
                Type type) {
  Key key(name, type, fallback, help);
  key.schema = &schema;
  return key;
}

void read_value(Section& section, const Key& key, std::uint32_t& member) { member = section.count(key.name); }
void read_value(Section& section, const Key& key, double& member) { member = section.number(key.name); }
void read_value(Section& section, const Key& key, Bytes& member) { member = section.size(key.name); }
void read_value(Section& section, const Key& key, BitRate& member) { member = section.rate(key.name); }
void read_value(Section& section, const Key& key, Time& member) { member = section.time(key.name); }
void read_value(Section& section, const Key& key, Duration& member) { member = section.duration(key.name); }

void read_value(Section& section, const Key& key, bool& member) {
  member = key.type == Type::choice ? section.choice(key.name) == 1 : section.flag(key.name);
}

void read_value(Section& section, const Key& key, std::string& member) {
  member =
      key.type == Type::choice ? std::string(key.choices[section.choice(key.name)]) : section.text(key.name);
}

void Section::audit_key(const Key& key, Problems& problems) {
  using enum Type;
  const std::string_view name = key.name;
  const auto is = [&](auto... types) { return ((key.type == types) || ...); };
  if (is(count_or_auto) && is_open(name)) return;
  if (is(size_or_auto, share_or_auto, duration_or_auto) && is_auto(name)) return;
  if (is(count, count_or_auto)) big_count(name);
  if (is(number, share, share_or_auto, dollars, power)) this->number(name);
  if (is(ratios)) this->ratios(name);
  if (is(flag)) this->flag(name);
  if (is(choice)) choice_index(name);
  if (is(size, size_or_auto)) this->size(name);
  if (is(rate)) this->rate(name);
  if (is(time)) this->time(name);
  if (is(duration, duration_or_auto)) this->duration(name);
  if (is(sections) || (is(section_or_sections) && raw(name).kind == Value::Kind::list)) {
    for (Section& item : this->sections(name)) item.audit(problems);
  } else if (is(section, section_or_sections)) {
    this->section(name).audit(problems);
  }
}

void Section::audit(Problems& problems) {
  for (const Key& key : schema_->keys) {
    if (states(key.name)) problems.attempt([&] { audit_key(key, problems); });
  }
}

}  // namespace closim::inline base
