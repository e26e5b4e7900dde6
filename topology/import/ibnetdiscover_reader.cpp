// ibnetdiscover prints a record for each node, with a line for each cabled port, or with -p only such lines.

#include <cctype>

#include "topology/import/dump_readers.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline imports {
namespace {

// Reads the GUID in a key like S-0002c903005f8770. ibsim's files allow any name, which is then hashed.
Guid guid_of(const std::string& key) {
  LineScanner scanner(key, {});
  scanner.next_line();
  const auto guid = key.size() == 18 && scanner.skip_past("-") ? scanner.take_number(16) : std::nullopt;
  return guid && scanner.rest().empty() ? *guid : guid_from_name(key);
}

class IbnetdiscoverReader {
 public:
  IbnetdiscoverReader(std::string_view text, const std::string& source)
      : in_(text, source), builder_(source) {}

  Dump read() && {
    while (in_.next_line()) {
      if (in_.take("sysimgguid=")) {
        system_ = in_.take_number(16).value_or(0);
      } else if (in_.take("Switch")) {
        read_node({.is_switch = true});
      } else if (in_.take("Ca") || in_.take("Hca")) {
        read_node({});
      } else if (in_.take("Rt")) {
        read_node({.is_router = true});
      } else if (in_.rest().starts_with('[')) {
        read_port();
      } else if (const std::string_view type = in_.take_word();
                 type == "SW" || type == "CA" || type == "RT") {
        read_port_line({.is_switch = type == "SW", .is_router = type == "RT"});
      }
    }
    return std::move(builder_).finish();
  }

 private:
  std::string quoted_key() {
    return std::string(
        in_.need(in_.take("\"") ? in_.take_until('"') : std::nullopt, "a node's name in quotes"));
  }
  // [3], then perhaps the number on a chassis' panel and the port's GUID: [3][ext 7](2c9040051c341)
  std::uint16_t bracketed_port(std::uint64_t most, Guid& guid) {
    if (!in_.take("[")) in_.expected("a port number in brackets");
    const std::uint16_t port = in_.port_number(most);
    in_.need(in_.take_until(']'), "a closing bracket");
    if (in_.take("[ext")) in_.take_until(']');
    if (!in_.take("(")) return port;
    guid = in_.need(in_.take_number(16), "a port's GUID");
    in_.take(")");
    return port;
  }

  // Switch 36 "S-0002c903007b78b0" # "name" enhanced port 0 lid 19 lmc 0
  void read_node(Dump::Node node) {
    if (!in_.at_digit()) return;
    node.ports = in_.port_number();
    current_ = quoted_key();
    const auto [listed, is_new] = builder_.node(current_);
    if (!is_new) in_.fail(fmt::format("{} is listed twice; keep one capture in the file", quote(current_)));
    node.guid = guid_of(current_);
    node.description = in_.description();
    node.system = system_;
    system_ = 0;
    if (node.description.empty()) node.description = current_;
    if (node.is_switch && in_.skip_past("lid ")) node.lid = valid_lid(in_.take_number().value_or(0));
    listed = std::move(node);
  }

  // [1](2c904000692b5) "S-0002c90300dcb284"[8] # lid 106 lmc 0 "leaf15" lid 72 4xHDR
  void read_port() {
    // Prompts start with a bracket too.
    if (in_.rest().size() > 1 && std::isdigit(static_cast<unsigned char>(in_.rest()[1])) == 0) return;
    if (current_.empty())
      in_.fail("this port comes before any node, so the file's start is missing; capture the fabric again");
    const Dump::Node& node = builder_.node(current_).first;
    DumpBuilder::Listing listing{.line = in_.line_number()};
    const std::uint16_t port = bracketed_port(node.ports, listing.guid);
    if (listing.guid == 0) listing.guid = node.guid + port;
    listing.far.key = quoted_key();
    Guid far_guid = 0;
    listing.far.port = bracketed_port(most_node_ports, far_guid);
    if (in_.skip_past("#") && in_.take("lid")) listing.lid = valid_lid(in_.take_number().value_or(0));
    in_.description();
    while (!in_.rest().empty() && !listing.speed) listing.speed = parse_link_speed(in_.take_word());
    builder_.list_cable({current_, port}, listing);
  }

  // CA 182 1 0x001175000077d284 4x QDR - SW 18 18 0x00066a00ec002dd9 ( 'node179 HCA-1' - 'L112' )
  void read_port_line(Dump::Node node) {
    if (!in_.at_digit()) return;
    const Lid lid = in_.lid();
    const std::uint16_t port = in_.port_number();
    node.guid = in_.guid();
    const std::optional<BitRate> speed = parse_link_speed(in_.rest());
    const DumpBuilder::End near{fmt::format("0x{:016x}", node.guid), port};
    Dump::Node& listed = builder_.node(near.key).first;
    const std::size_t dash = in_.rest().find(" - ");
    const bool is_down = dash >= in_.rest().find('\'');
    if (!is_down) {
      in_.skip_past(" - ");
      in_.take_word();
      in_.lid();
      const std::uint16_t far_port = in_.port_number();
      const DumpBuilder::End far{fmt::format("0x{:016x}", in_.guid()), far_port};
      builder_.list_cable(near, {far, node.guid, lid, speed, in_.line_number()});
    }
    in_.need(in_.take_until('\''), "a description");
    node.description =
        trim(in_.rest().substr(0, is_down ? in_.rest().rfind('\'') : in_.rest().find("' - '")));
    node.ports = std::max(listed.ports, port);
    if (node.is_switch) node.lid = lid;
    listed = std::move(node);
  }

  DumpScanner in_;
  DumpBuilder builder_;
  std::string current_;  // the key of the node whose ports follow
  Guid system_ = 0;
};

}  // namespace

Dump read_ibnetdiscover(std::string_view text, const std::string& source) {
  return IbnetdiscoverReader(text, source).read();
}

}  // namespace closim::inline imports
