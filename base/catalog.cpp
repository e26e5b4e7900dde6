#include "base/catalog.hpp"

#include <iterator>

#include "base/input_file.hpp"
#include "base/text.hpp"

namespace closim::inline base {
namespace {

constexpr std::string_view catalog_folder = "catalog/";

std::string_view without_extension(std::string_view name) { return name.substr(0, name.rfind('.')); }

Names keys_of(const Value& mapping) {
  Names keys;
  for (const Value& child : mapping.children) keys.push_back(child.key);
  return keys;
}

Value read_catalog() {
  Value kinds;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.name.starts_with(catalog_folder)) continue;
    kinds.put(without_extension(file.name.substr(catalog_folder.size())),
              parse_yaml(std::string(file.text), std::string(file.name)));
  }
  return kinds;
}

}  // namespace

const Value& catalog() {
  static const Value kinds = read_catalog();
  return kinds;
}

Value catalog_with(const std::filesystem::path& file, const Location& named_at) {
  const Value own = parse_yaml(read_text_file(file, named_at, largest_document), file.string());
  Value kinds = catalog();
  const Names names = keys_of(kinds);
  if (own.kind != Value::Kind::mapping)
    throw InputError(own.where, "a catalog lists entries by kind; start it with " + prose_list(names));
  for (const Value& kind : own.children) {
    Value* const entries = kinds.find(kind.key);
    if (entries == nullptr)
      throw InputError(kind.key_where,
                       fmt::format("unknown kind {}; {}", quote(kind.key), suggest(kind.key, names)));
    if (kind.kind != Value::Kind::mapping)
      throw InputError(kind.where, "expected named entries; write 'name: {key: value}' lines");
    for (const Value& entry : kind.children) {
      if (entry.kind != Value::Kind::mapping)
        throw InputError(entry.where, "expected the entry's keys; write '{key: value}'");
      const auto known = find_name(entry.key, keys_of(*entries));
      const std::string name = known ? std::string(keys_of(*entries)[*known]) : entry.key;
      const Value* const base = entry.find("base");
      Value merged = base != nullptr ? catalog_entry(kinds, kind.key, base->text, base->where)
                     : known         ? *entries->find(name)
                                     : entry;
      for (const Value& field : entry.children) {
        if (field.key != "base") merged.put(field.key, field);
      }
      entries->put(name, merged);
    }
  }
  return kinds;
}

const Value& catalog_entry(const Value& kinds, std::string_view kind, std::string_view name,
                           const Location& where) {
  const std::list<Value>& entries = kinds.find(kind)->children;
  const Names names = keys_of(*kinds.find(kind));
  const auto index = find_name(name, names);
  if (!index) {
    throw InputError(
        where, fmt::format("{} is not among the catalog's {}; {}", quote(name), kind, suggest(name, names)));
  }
  return *std::next(entries.begin(), static_cast<std::ptrdiff_t>(*index));
}

bool is_built_in(const Location& where) {
  return std::ranges::count(embedded_files(), where.source, &EmbeddedFile::name) > 0;
}

std::vector<EmbeddedFile> examples() {
  std::vector<EmbeddedFile> found;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.name.starts_with(catalog_folder)) found.push_back({without_extension(file.name), file.text});
  }
  return found;
}

std::string summary_of(const EmbeddedFile& example) {
  return std::string(trim(example.text.substr(1, example.text.find('\n'))));
}

}  // namespace closim::inline base
