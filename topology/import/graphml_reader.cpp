// Reads GraphML with Expat.
#include <expat.h>

#include "base/assert.hpp"
#include "base/schema.hpp"
#include "topology/import/graph.hpp"

namespace closim::inline imports {
namespace {

using XmlFields = std::map<std::string, std::string, std::less<>>;

std::string field_of(const XmlFields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? "" : found->second;
}

// From a list such as "leaf0=33 spine1=1", which stays true when a tool swaps an edge's ends.
std::string port_of(const std::string& node, const std::string& ports) {
  for (const std::string_view item : split(ports, ' ')) {
    if (item.starts_with(node + '=')) return std::string(item.substr(node.size() + 1));
  }
  return {};
}

class GraphmlReader {
 public:
  explicit GraphmlReader(GraphFile& graph) : graph_(graph) {}

  void read(std::string_view text) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          call(self, [&](GraphmlReader& reader) { reader.open(name, attributes); });
        },
        [](void* self, const char* name) { call(self, [&](GraphmlReader& reader) { reader.close(name); }); });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* part, int size) {
      static_cast<GraphmlReader*>(self)->text_.append(part, static_cast<std::size_t>(size));
    });
    constexpr std::size_t block = 1U << 20U;
    for (std::size_t at = 0; at <= text.size(); at += block) {
      const std::string_view part = text.substr(at, block);
      if (XML_Parse(parser_.get(), part.data(), static_cast<int>(part.size()), part.size() < block ? 1 : 0) ==
          XML_STATUS_OK)
        continue;
      if (error_) std::rethrow_exception(error_);
      throw InputError(here(), fmt::format("this is not well-formed XML: {}; export the graph again, whole",
                                           XML_ErrorString(XML_GetErrorCode(parser_.get()))));
    }
    join_edges();
    graph_.warn_of_unread("keys", {unread_.begin(), unread_.end()});
  }

 private:
  struct Element {
    XmlFields attributes = {};
    Location where;
    XmlFields data = {};
  };

  // An exception may not pass through the parser, which is written in C.
  template <class Handle>
  static void call(void* self, const Handle& handle) {
    auto& reader = *static_cast<GraphmlReader*>(self);
    try {
      if (!reader.error_) handle(reader);
    } catch (...) {
      reader.error_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  [[nodiscard]] Location here() const {
    return {graph_.source, static_cast<int>(XML_GetCurrentLineNumber(parser_.get())),
            static_cast<int>(XML_GetCurrentColumnNumber(parser_.get())) + 1};
  }

  void open(std::string_view name, const char** attributes) {
    constexpr std::size_t deepest = 64;
    Element& element = open_.emplace_back(Element{.where = here()});
    for (; *attributes != nullptr; attributes += 2) element.attributes[attributes[0]] = attributes[1];
    text_.clear();
    if (name == "graph") ++graphs_;
    if (open_.size() > deepest || name == "hyperedge" || graphs_ > 1)
      throw InputError(here(),
                       "closim reads one flat graph of nodes and edges; take out what is nested in it");
    if (field_of(element.attributes, "edgedefault") == "directed")
      throw InputError(
          here(), "a cable carries both directions; list each once, and write edgedefault=\"undirected\"");
    if (name == "node" || name == "edge") element.data = defaults_[std::string(name)];
  }

  void close(std::string_view name) {
    CLOSIM_ASSERT(!open_.empty());
    const Element element = std::move(open_.back());
    open_.pop_back();
    if (name == "key") add_key(element);
    if (name == "node") add_node(element);
    if (name == "edge") add_edge(element);
    if (name == "graph" && element.data.contains("host")) graph_.host = field_of(element.data, "host");
    if (name == "graph" && element.data.contains("switch"))
      graph_.hardware = field_of(element.data, "switch");
    if (open_.empty()) return;
    if (name == "default") open_.back().data["default"] = trim(text_);
    if (name != "data") return;
    const std::string key = field_of(element.attributes, "key");
    open_.back().data[key_names_.contains(key) ? key_names_[key] : key] = trim(text_);
  }

  void add_key(const Element& key) {
    const std::string id = field_of(key.attributes, "id");
    const std::string name =
        key.attributes.contains("attr.name") ? field_of(key.attributes, "attr.name") : id;
    key_names_[id] = name;
    const std::string owner = field_of(key.attributes, "for");
    for (const std::string element : {"node", "edge"}) {
      if (key.data.contains("default") && (owner == element || owner == "all" || owner.empty()))
        defaults_[element][name] = field_of(key.data, "default");
    }
  }

  void add_node(const Element& node) {
    const std::string name = field_of(node.attributes, "id");
    if (name.empty()) throw InputError(node.where, "this node has no 'id'; give it its name");
    const auto [id, is_new] = graph_.add_device(name, node.where.line);
    if (!is_new)
      throw InputError(node.where, fmt::format("node {} is already on line {}; give each node its own id",
                                               quote(name), graph_.devices[id].line));
    graph_.set_kind(id, field_of(node.data, "kind"), node.where);
  }

  void add_edge(const Element& edge) {
    GraphFile::Cable& cable = graph_.cables.emplace_back(GraphFile::Cable{.line = edge.where.line});
    for (const auto& [name, text] : edge.data) {
      const bool is_known = GraphFile::set_attribute(cable, name, text, edge.where);
      if (!is_known && !text.empty() &&
          !find_name(name, {"ports", "source_port", "target_port", "id", "key", "kind"}))
        unread_.insert(quote(name));
    }
    for (const std::string end : {"source", "target"}) {
      GraphFile::End& own = cable.end.at(ends_.size() % 2);
      ends_.push_back(field_of(edge.attributes, end));
      for (const std::string& port :
           {field_of(edge.attributes, end + "port"), field_of(edge.data, end + "_port"),
            port_of(ends_.back(), field_of(edge.data, "ports"))}) {
        if (own.port.empty()) own.port = port;
      }
    }
  }

  // A node may come after its edges.
  void join_edges() {
    for (std::size_t index = 0; index < ends_.size(); ++index) {
      GraphFile::Cable& cable = graph_.cables[index / 2];
      const auto found = graph_.device_named.find(ends_[index]);
      if (found == graph_.device_named.end()) refuse_unknown_node(ends_[index], cable.line);
      cable.end.at(index % 2).device = found->second;
    }
  }

  [[noreturn]] void refuse_unknown_node(const std::string& name, int line) const {
    const Names known = names_of(graph_.devices);
    const std::optional<std::size_t> nearest = nearest_name(name, known);
    graph_.fail(line, fmt::format("this edge leads to the unknown node {}; add a node with that id{}",
                                  quote(name), nearest ? ", or write " + quote(known[*nearest]) : ""));
  }

  GraphFile& graph_;
  // The text is UTF-8 by now, whatever its declaration says.
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate("UTF-8"),
                                                                       XML_ParserFree};
  std::exception_ptr error_;
  std::vector<Element> open_;
  std::string text_;  // since the last element opened
  XmlFields key_names_;
  std::map<std::string, XmlFields> defaults_;  // of nodes and of edges
  std::set<std::string> unread_;               // keys of edges, in quotes
  std::vector<std::string> ends_;              // two for each edge
  int graphs_ = 0;
};

}  // namespace

void read_graphml(std::string_view text, GraphFile& graph) { GraphmlReader(graph).read(text); }

}  // namespace closim::inline imports
