#include "base/catalog.hpp"

#include <fmt/core.h>

#include <iterator>

#include "base/text.hpp"

namespace closim {
namespace {

constexpr std::string_view catalog_folder = "catalog/";

std::string_view without_extension(std::string_view name) { return name.substr(0, name.rfind('.')); }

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

const Value& catalog_entry(std::string_view kind, std::string_view name, const Location& where) {
  const std::list<Value>& entries = catalog().find(kind)->children;
  Names names;
  for (const Value& entry : entries) names.push_back(entry.key);
  const auto index = find_name(name, names);
  if (!index) {
    throw InputError(
        where, fmt::format("{} is not among the catalog's {}; {}", quote(name), kind, suggest(name, names)));
  }
  return *std::next(entries.begin(), static_cast<std::ptrdiff_t>(*index));
}

std::vector<EmbeddedFile> examples() {
  std::vector<EmbeddedFile> found;
  for (const EmbeddedFile& file : embedded_files()) {
    if (!file.name.starts_with(catalog_folder)) found.push_back({without_extension(file.name), file.text});
  }
  return found;
}

}  // namespace closim
