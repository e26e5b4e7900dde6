// Makes a scenario that a search writes, or that Python keeps, run from any folder.
#include "sim/study/study.hpp"

namespace closim::inline study {

void resolve_as_read(Value& written, const Value& filled) {
  if (written.is_scalar()) {
    const Value* const file = filled.is_scalar() ? &filled : filled.find("file");
    if (file != nullptr && file->text.starts_with('/')) written.text = file->text;
  } else if (!written.text.empty() && written.kind == Value::Kind::mapping) {
    written = filled;
  } else if (written.kind == Value::Kind::mapping) {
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

}  // namespace closim::inline study
