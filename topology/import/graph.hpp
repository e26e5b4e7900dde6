// A fabric that a user has drawn, as its file lists it: GraphML, DOT, containerlab's YAML, or a CSV list of
// cables.
#pragma once

#include "base/diagnostics.hpp"
#include "base/ids.hpp"
#include "base/units.hpp"

namespace closim::inline imports {

using DeviceId = Id<struct DeviceTag>;

struct GraphFile {
  // An adapter is a NIC in no host, such as a fabric manager's. Storage is a server with no GPUs.
  enum class Kind : std::uint8_t { host, network_switch, adapter, storage, unstated };

  struct Device {
    std::string name;
    int line = 0;
    Kind kind = Kind::unstated;
  };
  struct End {
    DeviceId device;
    std::string port = {};  // empty if the file leaves it open
    std::optional<std::uint32_t> number = {};
  };
  struct Cable {
    std::array<End, 2> end = {};
    int line = 0;
    std::optional<BitRate> speed = {};
    std::uint32_t length_m = 0;  // 0 if the file gives none
  };

  std::string source;
  IdVector<DeviceId, Device> devices = {};
  std::unordered_map<std::string, DeviceId> device_named = {};
  std::vector<Cable> cables = {};
  Warnings warnings = {};
  // As a scenario's `host` and `switch` would give them.
  std::optional<std::string> host = {};
  std::optional<std::string> hardware = {};

  // Returns the device of this name, and whether it is new.
  std::pair<DeviceId, bool> add_device(std::string_view name, int line);
  // Each of these reads one field of the file, and does nothing if it is empty.
  void set_kind(DeviceId device, std::string_view text, const Location& where);
  // `unit` is that of a bare number. A bare speed is refused if there is none.
  static void set_speed(Cable& cable, std::string_view text, std::string_view unit, const Location& where);
  static void set_length(Cable& cable, std::string_view text, std::string_view unit, const Location& where);
  // Reads one attribute of an edge in GraphML or DOT. Returns false if it knows no such name.
  static bool set_attribute(Cable& cable, std::string_view name, std::string_view text,
                            const Location& where);
  // `names` are in quotes.
  void warn_of_unread(std::string_view what, const std::vector<std::string>& names);

  [[nodiscard]] bool has_lengths() const;
  [[noreturn]] void fail(int line, const std::string& message) const;
};

// Whether a file's name is that of a graph, and not of a real fabric's dump.
bool names_a_graph(std::string_view file);

// Every device has its kind afterward.
GraphFile read_graph(std::string_view text, const std::string& source);

// Each of these adds the devices and cables of one format of file to a graph. docs/reference/formats.md has
// the fields.
void read_graphml(std::string_view text, GraphFile& graph);
void read_dot(std::string_view text, GraphFile& graph);  // such as Cumulus Linux's topology.dot
void read_containerlab(std::string_view text, GraphFile& graph);
void read_cable_list(std::string_view text, GraphFile& graph);  // closim's, NetBox's or SONiC's CSV

}  // namespace closim::inline imports
