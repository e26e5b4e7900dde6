#include "sim/calibration/nccl_log.hpp"

namespace closim::inline calibration {
namespace {

// Empty for an unnamed test, and for a program that was renamed.
std::optional<CollectiveOp> op_of(const NcclTest& test) {
  const std::optional<std::size_t> index = find_name(test.name, collective_op_names());
  return index ? std::optional(static_cast<CollectiveOp>(*index)) : std::nullopt;
}

bool ran_on(const NcclTest& test, CollectiveOp op, std::uint32_t ranks) {
  const std::optional<LoggedJob> job = logged_job(test, op);
  return job ? job->ranks == ranks || job->groups.size == ranks : ranks_by_ratio(test, op).holds(ranks);
}

using TestList = std::vector<const NcclTest*>;

// Keeps them all if none passes.
void prefer(TestList& tests, const std::function<bool(const NcclTest&)>& passes) {
  const auto fails = [&](const NcclTest* test) { return !passes(*test); };
  if (!std::ranges::all_of(tests, fails)) std::erase_if(tests, fails);
}

std::string list_tests(const TestList& tests, const NcclTest* first, CollectiveOp op) {
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> parts;
  for (const NcclTest* const test : std::span(tests).first(std::min(tests.size(), most_listed))) {
    const std::optional<LoggedJob> job = logged_job(*test, op);
    parts.push_back(fmt::format("{} (line {}{})", test - first + 1, test->where.line,
                                job ? ", " + job->groups.text(job->ranks) : ""));
  }
  if (tests.size() > most_listed) parts.emplace_back("a later one");
  return prose_list(parts);
}

const NcclTest& choose_test(const std::vector<NcclTest>& tests, CollectiveOp op, const TestChoice& choice) {
  CLOSIM_ASSERT(!tests.empty());
  const Location start{tests.front().where.source, 1, 1};
  if (choice.number && (*choice.number == 0 || *choice.number > tests.size()))
    throw InputError({"--test"}, fmt::format("the log has {}; give a number from 1 to {}",
                                             format_count(tests.size(), "test"), tests.size()));
  TestList fitting;
  std::set<std::string_view> others;
  for (const NcclTest& test : choice.number ? std::span(tests).subspan(*choice.number - 1, 1) : tests) {
    const CollectiveOp ran = op_of(test).value_or(op);
    if (ran == op) {
      fitting.push_back(&test);
    } else {
      others.insert(name_of(ran));
    }
  }
  if (fitting.empty())
    throw InputError(choice.number ? Location{"--test"} : start,
                     fmt::format("{} no {} test; ask for {}", choice.number ? "that is" : "the log has",
                                 name_of(op), prose_list(Names(others.begin(), others.end()))));
  prefer(fitting, [](const NcclTest& test) { return op_of(test).has_value(); });
  prefer(fitting, [&](const NcclTest& test) { return !ranks_by_ratio(test, op).empty(); });
  // A build without MPI runs a test of one rank in each process, and those are all alike.
  const auto has_peers = [&](const NcclTest& test) { return ranks_by_ratio(test, op).most != 1; };
  prefer(fitting, has_peers);
  if (choice.ranks) prefer(fitting, [&](const NcclTest& test) { return ran_on(test, op, *choice.ranks); });
  if (fitting.size() > 1 && has_peers(*fitting.front()))
    throw InputError(start, fmt::format("the log holds several tests that may be this {}; add --test with {}",
                                        name_of(op), list_tests(fitting, tests.data(), op)));
  return *fitting.front();
}

}  // namespace

NcclLog read_nccl_log(const std::filesystem::path& path, const Location& named_at, CollectiveOp op,
                      const TestChoice& choice) {
  const std::string text = read_text_file(path, named_at);
  LineScanner in(text, path.string());
  const std::vector<NcclTest> tests =
      trim(text).starts_with('{') ? std::vector{read_nccl_json(text, path.string())} : read_nccl_tests(in);
  NcclLog log{choose_test(tests, op, choice)};
  log.job = logged_job(log, op);
  return log;
}

}  // namespace closim::inline calibration
