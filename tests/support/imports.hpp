// Helpers for the tests of imported fabrics and of the subnet manager.
#pragma once

#include <map>
#include <string>

#include "support/scenarios.hpp"

namespace closim::tests {

std::string imported(const std::string& file, const std::string& routing = "minhop");
// The path of one of the small inputs that once went wrong, such as "import-nvl72/s.yaml".
std::string fault_input(const std::string& path);
// All of them, a line each.
std::string warnings_of(const Result& result);
Result grade(const std::string& yaml, const Settings& settings = {});
// As --lfts writes them.
std::string tables_of(const std::string& yaml, const Settings& settings = {});
std::string export_of(const std::string& yaml, const Settings& settings = {});
// The entries that one dump has and the other lacks or routes otherwise.
std::size_t differing_entries(const std::string& ours, const std::string& theirs);

// Builds ibnetdiscover text, with GUIDs in a seeded random order and LIDs given.
class FabricText {
 public:
  explicit FabricText(std::uint64_t seed) : seed_(seed) {}

  std::size_t add_switch();
  // Several adapters make a host if they have the same name.
  void add_adapter(std::size_t at, const std::string& host = "");
  void connect(std::size_t a, std::size_t b, const std::string& speed = "4xHDR");

  [[nodiscard]] std::string guid(std::size_t node) const;
  [[nodiscard]] std::string text() const;

 private:
  struct Node {
    bool is_switch;
    std::string name;
    std::vector<std::tuple<std::size_t, std::size_t, std::string>> ports;  // peer, its port and the speed
  };

  std::uint64_t seed_;
  std::vector<Node> nodes_;
};

// Switches are nodes 0 to count-1.
FabricText ring_of(std::size_t count, std::size_t hosts_each);
FabricText torus_of(std::size_t side);

}  // namespace closim::tests
