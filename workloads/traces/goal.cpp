// Reads GOAL text, as LogGOPSim and ATLAHS write it: each rank's sends, receives and computes, and their
// dependencies. Source: txt2bin.re in github.com/spcl/LogGOPSim.
#include <cctype>

#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "workloads/traces/trace_builder.hpp"

namespace closim::inline traces {
namespace {

constexpr std::uint64_t most_cpus = 65'000;
constexpr std::uint64_t largest_message = 1ULL << 53U;

class GoalReader {
 public:
  explicit GoalReader(const TraceRequest& request)
      : request_(request),
        text_(request.path, request.path_at, largest_trace_file),
        in_(text_),
        ranks_(read_header()),
        builder_(ranks_) {}

  Trace read() && {
    std::set<std::uint64_t> seen;
    while (next_statement()) {
      if (!in_.take("rank")) in_.fail("expected a rank's block; start one with 'rank 0 {'");
      rank_ = rank_number();
      if (!seen.insert(rank_).second) fail("it has a block already; merge the two");
      if (!next_statement() || !in_.take("{")) fail("expected '{' to open its block");
      read_block();
    }
    if (seen.size() < ranks_) {
      rank_ = 0;
      while (seen.contains(rank_)) ++rank_;
      fail(fmt::format("it has no block, so the file may be cut short; if it is idle, add 'rank {} {{ }}'",
                       rank_));
    }
    Trace trace = std::move(builder_).finish();
    trace.files = {request_.path};
    trace.nics = nics_;
    return trace;
  }

 private:
  struct Requirement {
    std::string later;
    std::string earlier;
    bool on_start;
    int line;
  };

  [[noreturn]] void fail(const std::string& problem) const {
    in_.fail(fmt::format("rank {}: {}", rank_, problem));
  }

  // Skips the comments that start here, on this line.
  bool at_line_end() {
    while (in_comment_ || in_.take("/*")) {
      in_comment_ = !in_.skip_past("*/");
      if (in_comment_) return true;
    }
    return in_.rest().empty() || in_.rest().starts_with("//") || in_.rest().starts_with('#');
  }

  bool next_statement() {
    while (at_line_end()) {
      if (!in_.next_line()) return false;
    }
    return true;
  }

  std::uint32_t read_header() {
    const auto ranks = next_statement() && in_.take("num_ranks") ? in_.take_number() : std::nullopt;
    if (!ranks || *ranks == 0)
      in_.fail(
          "a GOAL file starts with 'num_ranks N'; check the format, and that the file is text and not "
          "LogGOPSim's binary");
    if (*ranks > request_.offered)
      in_.fail(fmt::format("the trace has {}, and only {} free; enlarge the fabric",
                           format_count(*ranks, "rank"),
                           format_count(request_.offered, "GPU is", "GPUs are")));
    return static_cast<std::uint32_t>(*ranks);
  }

  std::uint64_t number(std::string_view what, std::uint64_t most) {
    const auto value = in_.take_number();
    if (!value || *value > most) fail(fmt::format("expected {}; write a whole number up to {}", what, most));
    return *value;
  }

  std::uint32_t rank_number() { return static_cast<std::uint32_t>(number("a rank", ranks_ - 1)); }

  std::string take_label() {
    const std::string_view rest = in_.rest();
    std::string label(rest.begin(), std::ranges::find_if(rest, [](unsigned char c) {
                        return std::isalnum(c) == 0 && c != '_';
                      }));
    in_.take(label);
    return label;
  }

  Op read_message(bool sends) {
    Op op{.kind = sends ? OpKind::send : OpKind::receive,
          .purpose = Purpose::traffic,
          .tag = builder_.tag(0),
          .tp_rank = 0};
    op.size = Bytes{static_cast<std::int64_t>(number("a size in bytes", largest_message))};
    if (!in_.take("b") || !in_.take(sends ? "to" : "from"))
      fail(sends ? "write a send as 'l1: send 8b to 1'" : "write a receive as 'l1: recv 8b from 0'");
    op.peer = !sends && in_.take("-1") ? any_peer : peer_offset(rank_, rank_number());
    return op;
  }

  void read_operation(const std::string& label, const std::string& verb) {
    Op op{.stream = 1};
    if (verb == "calc") {
      op.duration = Time::nanoseconds(
          static_cast<std::int64_t>(number("a time in nanoseconds", Time::horizon().value / 1000)));
      ++builder_.counts.computes;
    } else if (verb == "send" || verb == "recv") {
      op = read_message(verb == "send");
    } else {
      fail(fmt::format(
          "{} is no statement, or the line is cut short; use send, recv, calc, requires or irequires",
          quote(verb.empty() ? in_.rest() : verb)));
    }
    while (!at_line_end() && !in_.rest().starts_with('}')) {
      if (in_.take("tag")) {
        op.tag = in_.take("-1") ? any_tag : builder_.tag(number("a tag", ~std::uint64_t{0}));
      } else if (in_.take("cpu")) {
        op.stream = streams_.try_emplace(number("a CPU", most_cpus), streams_.size() + 1).first->second;
      } else if (in_.take("nic")) {
        // As in LogGOPSim and in ATLAHS's htsim, a message arrives on the NIC that has its send's number.
        op.tp_rank = static_cast<std::uint32_t>(number("a NIC", most_cpus));
        nics_ = std::max(nics_, op.tp_rank + 1);
      } else {
        fail(fmt::format("{} does not belong here; only tag, cpu and nic may follow", quote(in_.rest())));
      }
    }
    op.name = builder_.name(label.empty() ? "the " + verb : "node " + label);
    if (!label.empty() && !labels_.try_emplace(label, size32(graph_.nodes)).second)
      fail(fmt::format("label {} is used twice; rename one", label));
    ++builder_.counts.nodes;
    if (builder_.counts.nodes > most_trace_nodes)
      fail(fmt::format("the trace has over {} operations; replay a part of it",
                       format_count(most_trace_nodes)));
    graph_.nodes.push_back({op, in_.line_number()});
  }

  void read_block() {
    graph_ = {request_.path.string()};
    labels_.clear();
    streams_ = {{0, 1}};
    std::vector<Requirement> requirements;
    for (;;) {
      if (!next_statement())
        fail(
            "the file ends inside its block, so it is cut short; copy it again, or close the block with '}'");
      if (in_.take("}")) break;
      const std::string word = take_label();
      if (in_.take(":")) {
        read_operation(word, take_label());
      } else if (const bool on_start = in_.take("irequires"); on_start || in_.take("requires")) {
        requirements.push_back({word, take_label(), on_start, in_.line_number()});
      } else {
        read_operation({}, word);
      }
    }
    connect(requirements);
    builder_.add_rank(rank_, graph_);
  }

  // `a irequires b` waits for b to start. So b gets a start node, which takes no time and has b's
  // dependencies, and both a and b wait for that.
  void connect(const std::vector<Requirement>& requirements) {
    const auto node_of = [&](const std::string& label, int line) {
      const auto found = labels_.find(label);
      if (found == labels_.end())
        throw InputError(
            {graph_.file, line, 1},
            fmt::format("rank {}: no node is labeled {}; add it, or remove this line", rank_, quote(label)));
      return found->second;
    };
    std::map<std::uint32_t, std::uint32_t> starts;
    for (const Requirement& requirement : requirements) {
      const std::uint32_t node = node_of(requirement.earlier, requirement.line);
      if (!requirement.on_start || !starts.try_emplace(node, size32(graph_.nodes)).second) continue;
      graph_.waits.emplace_back(node, size32(graph_.nodes));
      graph_.nodes.push_back({{.name = graph_.nodes[node].op.name}, graph_.nodes[node].line});
    }
    const auto start_of = [&](std::uint32_t node) { return starts.contains(node) ? starts[node] : node; };
    for (const Requirement& requirement : requirements) {
      const std::uint32_t earlier = labels_[requirement.earlier];
      graph_.waits.emplace_back(start_of(node_of(requirement.later, requirement.line)),
                                requirement.on_start ? start_of(earlier) : earlier);
    }
    builder_.counts.dependencies += requirements.size();
  }

  const TraceRequest& request_;
  std::map<std::uint64_t, std::uint16_t> streams_;  // by the rank's CPU number
  TextStream text_;
  LineScanner in_;
  bool in_comment_ = false;
  std::uint32_t nics_ = 1;
  std::uint32_t ranks_;
  TraceBuilder builder_;
  std::uint32_t rank_ = 0;
  RankGraph graph_;
  std::unordered_map<std::string, std::uint32_t> labels_;
};

}  // namespace

Trace read_goal(const TraceRequest& request) { return GoalReader(request).read(); }

}  // namespace closim::inline traces
