#include "topology/import/slurm_file.hpp"

#include <charconv>

#include "base/document.hpp"
#include "base/line_scanner.hpp"
#include "base/text.hpp"

namespace closim::inline imports {
namespace {

using RecordKind = SlurmRecord::Kind;

// The KEY=VALUE pairs of a line, and of the indented or continued lines below it. Keys are in lowercase.
struct Paragraph {
  std::string first_key;
  std::map<std::string, std::string> values = {};
  Location where;

  [[nodiscard]] std::string value(const std::string& key) const {
    const auto found = values.find(key);
    return found == values.end() || found->second == "(null)" ? "" : found->second;
  }
};

// From a list such as gpu:a100:8(S:0-1),nvme:1. A GPU's MIG slices are listed as if each were one.
std::optional<SlurmGpus> count_gres(std::string gres) {
  for (std::size_t open = gres.find('('); open != std::string::npos; open = gres.find('('))
    gres.erase(open, std::min(gres.find(')', open), gres.size()) - open + 1);
  SlurmGpus gpus;
  for (const std::string_view resource : split(gres, ',')) {
    const Names fields = split(resource, ':');
    if (fields.front() != "gpu") continue;
    if (resource.find("g.") != std::string_view::npos) return std::nullopt;
    std::uint16_t count = 1;
    const bool has_count =
        std::from_chars(fields.back().begin(), fields.back().end(), count).ptr == fields.back().end();
    gpus.count += has_count ? count : 1;
    if (fields.size() > (has_count ? 2 : 1)) gpus.type = fields[1];
  }
  return gpus.count > 0 ? std::optional(gpus) : std::nullopt;
}

// Slurm allows blanks around an equals sign, but scontrol also prints keys with no value.
std::string without_blanks_at_equals(std::string_view line) {
  std::string closed;
  LineScanner words(line, {});
  words.next_line();
  for (std::string_view word = words.take_word(); !word.empty(); word = words.take_word()) {
    const bool is_value =
        closed.ends_with('=') && word.find('=') == std::string_view::npos && !words.rest().starts_with('=');
    if (!closed.empty() && !word.starts_with('=') && !is_value) closed += ' ';
    closed += word;
  }
  return closed;
}

class SlurmConfReader {
 public:
  SlurmConfReader(std::string_view text, const std::string& source, Warnings& warnings)
      : in_(text, source), warnings_(warnings) {}

  std::vector<SlurmRecord> read() && {
    while (in_.next_line()) read_line();
    end_paragraph();
    if (has_settings_)
      std::erase_if(records_, [](const SlurmRecord& r) { return r.kind == RecordKind::line; });
    return std::move(records_);
  }

 private:
  // With the lines that backslashes join to it.
  std::string whole_line() {
    std::string line;
    for (bool goes_on = true; goes_on;) {
      line += trim(in_.rest().substr(0, in_.rest().find('#')));
      if (!line.ends_with('\\')) break;
      line.pop_back();
      goes_on = in_.next_line();
      if (trim(line).ends_with(',')) {
        line.resize(line.rfind(',') + 1);
      } else if (goes_on && in_.where().column > 1) {
        line += ' ';
      }
    }
    return without_blanks_at_equals(line);
  }

  void read_line() {
    const Location where = in_.where();
    const std::string line = whole_line();
    LineScanner words(line, {});
    words.next_line();
    const std::string first = lowercase(line.substr(0, line.find_first_of(" \t=")));
    const bool is_setting = line.substr(first.size()).starts_with('=');
    if (where.column == 1 || find_name(first, {"NodeName", "BlockName", "SwitchName"})) {
      end_paragraph();
      paragraph_ = {.first_key = first, .where = where};
    }

    has_settings_ = has_settings_ || is_setting;
    if (first == "include" && first.size() < line.size())
      return warnings_.add("slurm-include",
                           fmt::format("closim does not follow {}. If that file lists nodes, give the output "
                                       "of 'scontrol show nodes' in place of this one.",
                                       quote(line)),
                           where);
    std::string hostlist;
    for (std::string_view word = words.take_word(); !word.empty(); word = words.take_word()) {
      const std::size_t equals = word.find('=');
      if (equals != std::string_view::npos) {
        std::string& value = paragraph_.values[lowercase(word.substr(0, equals))];
        value = word.substr(equals + 1);
        std::erase(value, '"');
      } else {
        // MPI's host files add a count, as in gpu1:8 or gpu1 slots=8.
        hostlist.append(word.substr(0, word.find(':'))).push_back(' ');
      }
    }
    if (!hostlist.empty()) records_.push_back({RecordKind::line, hostlist, where});
  }

  // slurm.conf says Gres=gpu:8, and gres.conf Name=gpu. NodeName=DEFAULT sets what later nodes leave out.
  void add_node() {
    const Paragraph& node = paragraph_;
    const std::string gres = lowercase(node.value("gres") + node.value("name"));
    const bool has_gpus = gres.empty() && !node.values.contains("gres")
                              ? gpus_by_default_
                              : std::ranges::any_of(split(gres, ','), [](std::string_view resource) {
                                  return split(resource, ':').front() == "gpu" && !resource.ends_with(":0");
                                });
    const std::optional<SlurmGpus> gpus =
        node.values.contains("gres") ? count_gres(lowercase(node.value("gres"))) : default_gpus_;
    if (lowercase(node.value("nodename")) == "default") {
      gpus_by_default_ = has_gpus;
      default_gpus_ = gpus;
      return;
    }
    add(has_gpus ? RecordKind::gpu_node : RecordKind::node,
        node.value("nodehostname").empty() ? "nodename" : "nodehostname", gpus);
  }

  void add(RecordKind kind, const std::string& key, const std::optional<SlurmGpus>& gpus = {}) {
    if (std::string hostlist = paragraph_.value(key); !hostlist.empty())
      records_.push_back({kind, std::move(hostlist), paragraph_.where, gpus});
  }

  void end_paragraph() {
    const std::string& kind = paragraph_.first_key;
    if (kind == "nodename") add_node();
    if (kind == "jobid") add(RecordKind::job, "nodelist");
    if (kind == "partitionname") add(RecordKind::partition, "nodes");
    if (kind == "blockname") add(RecordKind::block, "nodes");
    if (kind == "switchname") add(RecordKind::leaf, "nodes");
  }

  LineScanner in_;
  Warnings& warnings_;
  std::vector<SlurmRecord> records_;
  Paragraph paragraph_;
  std::optional<SlurmGpus> default_gpus_;
  bool has_settings_ = false;
  bool gpus_by_default_ = false;
};

bool is_cluster_default(const Value& topology) {
  const Value* const flag = topology.find("cluster_default");
  return flag != nullptr && find_name(flag->text, {"true", "yes", "on"}).has_value();
}

// A file may hold several topologies. Each kind is read from the cluster's default, or else from the first
// that has it.
std::vector<SlurmRecord> read_topology_yaml(Value topologies) {
  topologies.children.sort(
      [](const Value& a, const Value& b) { return is_cluster_default(a) && !is_cluster_default(b); });
  std::vector<SlurmRecord> records;
  for (const auto& [plugin, list, kind] :
       {std::tuple("block", "blocks", RecordKind::block), {"tree", "switches", RecordKind::leaf}}) {
    for (const Value& topology : topologies.children) {
      const Value* const settings = topology.find(plugin);
      const Value* const entries = settings != nullptr ? settings->find(list) : nullptr;
      if (entries == nullptr) continue;
      for (const Value& entry : entries->children) {
        if (const Value* const nodes = entry.find("nodes"); nodes != nullptr && !nodes->text.empty())
          records.push_back({kind, nodes->text, nodes->where});
      }
      break;
    }
  }
  return records;
}

}  // namespace

std::vector<SlurmRecord> read_slurm_file(const std::string& text, const std::string& source,
                                         Warnings& warnings) {
  LineScanner in(text, source);
  while (in.next_line() && (in.rest().empty() || in.rest().starts_with('#'))) continue;
  return in.rest().starts_with('-') ? read_topology_yaml(parse_yaml(text, source))
                                    : SlurmConfReader(text, source, warnings).read();
}

}  // namespace closim::inline imports
