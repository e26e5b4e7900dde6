// Reads one mapping of a scenario against its schema. Reading writes each default into the document, so
// afterwards the document is the whole scenario and runs again as it is.
#pragma once

#include "base/assert.hpp"
#include "base/catalog.hpp"
#include "base/input_file.hpp"
#include "base/schema.hpp"

namespace closim::inline base {

class Section {
 public:
  // Refuses unknown keys, or adds them to `unknown` if that is given. Paths are relative to `folder`. `root`
  // is the schema of the whole file, if this is a part of one.
  Section(Value& mapping, const Schema& schema, InputFolder folder, const Value& kinds = catalog(),
          Problems* unknown = nullptr, const Schema* root = nullptr);
  [[nodiscard]] const Schema& schema() const { return *schema_; }
  [[nodiscard]] const InputFolder& folder() const { return folder_; }

  // For the sections inside this one. `kinds` must outlive them.
  void use_catalog(const Value& kinds) { catalog_ = &kinds; }

  [[nodiscard]] bool has(std::string_view key) const { return mapping_->find(key) != nullptr; }
  // Whether the user gave the key, and not the catalog or a default.
  [[nodiscard]] bool states(std::string_view key) const {
    return has(key) && !mapping_->find(key)->inherited;
  }
  void drop_inherited(const Names& keys);
  // Gives a key the default that follows from other keys, unless it is set.
  void fill(std::string_view key, const std::string& yaml);
  void fill(std::string_view key, const Value& value);

  // Reads the keys that are bound to this spec's members, if they are given, required or have a default.
  template <class Spec>
  void read(Spec& spec) {
    for (const Key& key : schema_->keys) {
      const bool applies = key.is_required || !key.fallback.empty() || has(key.name);
      if (applies && key.owner != nullptr && *key.owner == typeid(Spec)) key.read(*this, key, &spec);
    }
  }
  // A spec whose bound keys are all that it needs.
  template <class Spec>
  Spec get() {
    Spec spec{};
    read(spec);
    return spec;
  }
  // Fills a bound key as fill() does, and reads it.
  template <class Spec, class Usual>
  void derive(Spec& spec, std::string_view name, const Usual& usual) {
    const Key& key = declaration(name);
    CLOSIM_ASSERT(key.owner != nullptr && *key.owner == typeid(Spec));
    fill(name, fmt::to_string(usual));
    key.read(*this, key, &spec);
  }
  // Checks each key and value that the user gave, on its own. A reader stops at its first error, and this
  // finds the remaining ones.
  void audit(Problems& problems);

  // Removes these keys, unless they were set on the command line.
  void forget(const Names& keys);
  // Fails at those of the keys that are set.
  void refuse(const Names& keys, std::string_view reason) const;
  // Whether a count is left for closim to fill: missing, `auto` or `all`.
  bool is_open(std::string_view key);
  // The one of `keys` that is set. One from the command line overrides one from the file.
  std::string_view one_of(const Names& keys);

  std::uint32_t count(std::string_view key) { return static_cast<std::uint32_t>(big_count(key)); }
  std::uint64_t big_count(std::string_view key);
  std::optional<std::uint32_t> count_or_auto(std::string_view key);
  // Or a share, dollars or watts, as it is declared.
  double number(std::string_view key);
  std::vector<double> ratios(std::string_view key);
  bool flag(std::string_view key);
  std::string text(std::string_view key);
  // A text, or a list of texts, which it joins with `separator`.
  std::string joined_text(std::string_view key, char separator);
  std::filesystem::path path(std::string_view key);
  Bytes size(std::string_view key);
  BitRate rate(std::string_view key);
  Time time(std::string_view key);
  Duration duration(std::string_view key);
  bool is_auto(std::string_view key);
  template <class Enum = std::size_t>
  Enum choice(std::string_view key) {
    return static_cast<Enum>(choice_index(key));
  }
  // Each is below `limit`.
  std::vector<std::uint32_t> indices(std::string_view key, std::uint32_t limit);
  // As it was written.
  const Value& raw(std::string_view key) { return value(key); }
  // A mapping whose keys the user chooses.
  Value& mapping(std::string_view key);
  const Value& counts(std::string_view key);
  // Reads a mapping that is not inside this section, with this section's folder and catalog.
  [[nodiscard]] Section beside(Value& mapping, const Schema& schema) const {
    return {mapping, schema, folder_, *catalog_};
  }
  // `base` is the catalog entry for a mapping that names none.
  Section section(std::string_view key, std::string_view base = {});
  // For a part whose default is that of the key `like`, here or in a section around this one.
  Section section_like(std::string_view key, std::string_view like);
  std::vector<Section> sections(std::string_view key);

  // Where a key's value was written, or else where the section was.
  [[nodiscard]] Location where(std::string_view key = {}) const;
  [[noreturn]] void fail(std::string_view key, const std::string& message) const;

 private:
  void expand_shorthand();
  void check_keys();
  void inherit_from_catalog();
  [[nodiscard]] bool takes_default(std::string_view key) const;
  // Errors in the value point at this section.
  void fill_here(std::string_view key, Value usual);
  // Where --set has changed some keys of a part that the scenario leaves to its default, as
  // fabric.host.nics=4 does, this takes the other keys from `usual`.
  void build_on(std::string_view key, const Value& usual);
  [[nodiscard]] Section inner(Value& mapping, std::string_view key) const;
  [[nodiscard]] const Key& declaration(std::string_view key) const;
  Value& value(std::string_view key);
  Value& scalar(std::string_view key);
  void audit_key(const Key& key, Problems& problems);
  void check_range(std::string_view key, double number);
  std::size_t choice_index(std::string_view key);

  Value* mapping_;
  const Schema* schema_;
  const Schema* root_;
  InputFolder folder_;
  const Value* catalog_;
  Problems* unknown_;
  std::vector<const Value*> outer_;  // the mappings around this one, the outermost first
};

void read_value(Section& section, const Key& key, std::uint32_t& member);
void read_value(Section& section, const Key& key, double& member);
void read_value(Section& section, const Key& key, bool& member);
void read_value(Section& section, const Key& key, std::string& member);
void read_value(Section& section, const Key& key, Bytes& member);
void read_value(Section& section, const Key& key, BitRate& member);
void read_value(Section& section, const Key& key, Time& member);
void read_value(Section& section, const Key& key, Duration& member);

template <class Spec>
void read_spec(Section section, Spec& spec) {
  section.read(spec);
}

template <class Member>
void read_member(Section& section, const Key& key, Member& member) {
  if constexpr (requires { member.reset(); }) {
    member.reset();
    if (key.fallback != "auto" || !section.is_auto(key.name)) read_member(section, key, member.emplace());
  } else if constexpr (std::is_enum_v<Member>) {
    member = section.choice<Member>(key.name);
  } else if constexpr (type_of<Member> == Type::section) {
    read_spec(section.section(key.name), member);
  } else {
    read_value(section, key, member);
  }
}

}  // namespace closim::inline base
