// A real fabric as a discovery tool lists it, checked for consistency but not yet interpreted.
#pragma once

#include "base/diagnostics.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline imports {

using DumpNodeId = Id<struct DumpNodeTag>;

struct Dump {
  struct Node {
    bool is_switch = false;
    Guid guid = 0;
    std::string description = {};
    std::uint16_t ports = 0;
    Lid lid = {};
    Guid system = 0;  // shared by the adapters of one card; 0 if unknown
    bool is_router = false;
  };
  struct Port {
    DumpNodeId node;
    std::uint16_t number = 0;
    Guid guid = 0;  // of an adapter's port
    Lid lid = {};
    std::string name = {};  // that a graph gives a switch's port
  };
  struct Cable {
    std::array<Port, 2> end = {};
    std::optional<BitRate> speed;
    std::uint32_t length_m = 0;  // if a graph gives it
    bool active = true;          // if not, a port of it is in the state Init or Armed, and passes no data
  };

  std::string source;
  bool from_graph = false;  // so it has no GUIDs and no LIDs
  IdVector<DumpNodeId, Node> nodes;
  std::vector<Cable> cables;
};

constexpr std::uint64_t most_node_ports = 255;

// Ports with no LID yet show 0 or 65535.
Lid valid_lid(std::uint64_t lid);
// For a node whose file gives it no GUID. The last byte is left for a port's number.
Guid guid_from_name(std::string_view name);

// Makes one switch of an XDR chassis' chips, and one cable of a port's lanes. The management links between
// the chips are dropped. Returns the most chips that a chassis had, or 0 if there is no such chassis.
std::uint32_t merge_chassis(Dump& dump);

// Builds a Dump, and checks that both ends list each cable. A node's key is its name in the file.
class DumpBuilder {
 public:
  struct End {
    std::string key;
    std::uint16_t port = 0;
    auto operator<=>(const End&) const = default;
  };
  struct Listing {
    End far = {};
    Guid guid = 0;  // of the near port
    Lid lid = {};
    std::optional<BitRate> speed = {};
    int line = 0;
  };

  struct CableEnd {
    Dump::Node node;
    std::uint16_t port = 0;
    Guid guid = 0;  // of the port
    Lid lid = {};
  };

  explicit DumpBuilder(std::string source) { dump_.source = std::move(source); }

  // Returns the node with this key, and whether it is new.
  std::pair<Dump::Node&, bool> node(const std::string& key);
  void list_cable(const End& near, const Listing& listing);
  // For a line that describes both ends, of a cable that the file may or may not list again. GUIDs are keys.
  void join(const std::array<CableEnd, 2>& ends, std::optional<BitRate> speed, int line);
  // Of a port whose cable join() takes.
  void mark_inactive(const CableEnd& end);
  Dump finish() &&;

 private:
  [[noreturn]] void fail(int line, const std::string& message) const;

  Dump dump_;
  std::unordered_map<std::string, DumpNodeId> node_of_;
  std::map<End, Listing> listings_;
  std::set<End> inactive_;
  std::vector<const std::pair<const End, Listing>*> in_file_order_;
};

}  // namespace closim::inline imports
