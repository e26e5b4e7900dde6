#include "sim/calibration/nccl_tests.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace closim::inline calibration {
namespace {

// "#  Rank 3 Group 0 Pid 812 on node0 device 3 [0x38] NVIDIA H100". Older versions have no Group or no Pid.
std::optional<std::pair<std::uint32_t, NcclDevice>> read_device_line(LineScanner line) {
  if (!line.skip_past("Rank")) return std::nullopt;
  const std::optional<std::uint64_t> rank = line.take_number();
  const std::optional<std::uint64_t> group = line.take("Group") ? line.take_number() : 0;
  const bool has_pid = line.take("Pid") && line.take_number();
  if (!rank || *rank >= most_logged_ranks || !group || line.take_word() != "on") return std::nullopt;
  NcclDevice device{static_cast<std::uint32_t>(*group), std::string(line.take_word()), {}};
  if (!line.take("device") && !has_pid) return std::nullopt;
  device.address = line.take_word();
  if (line.rest().starts_with('[')) device.address += line.take_word();
  device.gpu = trim(line.rest());
  return std::pair(static_cast<std::uint32_t>(*rank), device);
}

class NcclTestReader {
 public:
  explicit NcclTestReader(LineScanner& in) : in_(in), tests_{{line_start()}} {}

  std::vector<NcclTest> read() && {
    while (in_.next_line()) {
      Names words;
      for (LineScanner line = in_; !line.rest().empty();) words.push_back(line.take_word());
      if (!read_heading(words) && !read_device()) read_row(words);
    }
    end_test();
    std::erase_if(tests_, [](const NcclTest& test) { return test.rows.empty(); });
    if (!tests_.empty()) return std::move(tests_);
    if (first_unread_)
      throw InputError(*first_unread_,
                       "this row has no time that fits its size and bandwidth, so it may be cut short; give "
                       "the whole log");
    throw InputError({in_.where().source, 1, 1},
                     "there are no result rows here; give what a program such as all_reduce_perf prints, or "
                     "the JSON that its option -J writes");
  }

 private:
  struct OpenRow {
    Bytes size;
    bool no_reduction;
    Location where;
  };

  [[nodiscard]] Location line_start() const { return {in_.where().source, in_.where().line, 1}; }

  bool read_heading(const Names& words) {
    const auto has = [&](std::string_view start) {
      return std::ranges::any_of(words, [&](std::string_view word) { return word.starts_with(start); });
    };
    const auto starting = std::ranges::find(words, "starting:");
    const bool has_name = has("test") && words.end() - starting > 1;
    if (has_name || (has("nThread") && has("nGpus"))) {
      if (has_rows() || !tests_.back().devices.empty()) start_test();
      if (has_name) tests_.back().name = starting[1].substr(0, starting[1].find("_perf"));
    } else if (has("algbw") && has("busbw")) {
      if (has("cputime"))
        throw InputError(
            line_start(),
            "these times are the CPU's, and not the collective's; run the test again without -C");
      if (has_rows()) start_test();
    } else if (has("(us)") && has("(GB/s)")) {
      names_microseconds_ = true;
    } else {
      return false;
    }
    return true;
  }

  bool read_device() {
    auto device = read_device_line(in_);
    if (!device) return false;
    if (has_rows()) start_test();
    tests_.back().devices.insert_or_assign(device->first, std::move(device->second));
    return true;
  }

  void read_row(LineWords words) {
    if (const std::optional<RowStart> start = find_row_start(words)) {
      const bool in_message = std::ranges::count(words.first(words.size() - start->rest.size()), "NCCL") > 0;
      // Numbers in a debug line do not end the row that it interrupts.
      if (in_message && !find_row_times(start->rest, start->size, names_microseconds_)) return;
      drop_open_row();
      if (start->size > Bytes{}) open_ = {start->size, start->no_reduction, line_start()};
      words = start->rest;
    }
    if (!open_) return;
    const std::optional<RowTimes> times = find_row_times(words, open_->size, names_microseconds_);
    if (!times) return;
    if (!sweep_.rows.empty() && open_->size <= sweep_.rows.back().size) end_sweep();
    if (sweep_.rows.empty()) sweep_ = {.where = open_->where, .no_reduction = open_->no_reduction};
    sweep_.rows.push_back({open_->size, times->time});
    sweep_.narrow(times->ratio, times->gather_ratio);
    open_.reset();
  }

  void drop_open_row() {
    if (open_) unread_.push_back(open_->where);
    if (open_ && !first_unread_) first_unread_ = open_->where;
    open_.reset();
  }

  // Sizes start again for each type, operator or cycle. With another bus ratio, they are another test's.
  void end_sweep() {
    if (sweep_.rows.empty()) return;
    if (!tests_.back().ratio.overlaps(sweep_.ratio)) tests_.push_back({sweep_.where});
    NcclTest& test = tests_.back();
    test.rows.insert(test.rows.end(), sweep_.rows.begin(), sweep_.rows.end());
    test.no_reduction = sweep_.no_reduction;
    test.narrow(sweep_.ratio, sweep_.gather_ratio);
    sweep_.rows.clear();
  }

  void end_test() {
    drop_open_row();
    end_sweep();
    if (unread_.empty()) return;
    tests_.back().warnings.add("log-unread-rows",
                               fmt::format("The comparison leaves out {} with no time that fits its size and "
                                           "bandwidth. The first is on line {}.",
                                           format_count(unread_.size(), "row"), unread_.front().line),
                               unread_.front());
    unread_.clear();
  }

  void start_test() {
    end_test();
    tests_.push_back({line_start()});
    names_microseconds_ = false;
  }

  [[nodiscard]] bool has_rows() const { return !sweep_.rows.empty() || !tests_.back().rows.empty(); }

  LineScanner& in_;
  std::vector<NcclTest> tests_;
  NcclTest sweep_;               // rows of rising size that are not yet in a test
  std::optional<OpenRow> open_;  // a row whose times are still to come
  std::vector<Location> unread_;
  std::optional<Location> first_unread_;
  bool names_microseconds_ = false;
};

}  // namespace

std::vector<NcclTest> read_nccl_tests(LineScanner& in) { return NcclTestReader(in).read(); }

}  // namespace closim::inline calibration
