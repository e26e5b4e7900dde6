
#include "support/browser.hpp"
#include "support/cli.hpp"

namespace closim {

namespace {

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; at += part.size()) ++count;
  return count;
}

TEST_CASE("a small run's page leads with the answer and draws every link") {
  const ScratchFolder folder;
  REQUIRE(cli({"run", "tiny", "--what-if", "--html", folder.path("page.html"), "--set",
               "jobs.0.name=<img src=x>"})
              .status == 0);
  const std::string page = open_page(folder.path("page.html"));
  CHECK_THAT(page, has("<p class=\"answer\">Job &lt;img src=x&gt; takes 64 ms") && !has("<img") &&
                       !has("http:") && !has("https:"));
  CHECK(occurrences(page, "<path class=\"line") == 20);
  CHECK_THAT(page, has("Bisection: 800 Gb/s") && has("Load over time") && has("Completion times") &&
                       has("Timeline") && has("The floor") && has("What if"));
}

TEST_CASE("a packet run's page shows queues") {
  const ScratchFolder folder;
  REQUIRE(cli({"run", "-", "--engine", "packet", "--html", folder.path("page.html")},
              "fabric: {gpus: 32}\njobs: [{traffic: {pattern: incast, size: 1MB}}]")
              .status == 0);
  CHECK_THAT(open_page(folder.path("page.html")),
             has("Queues over time") && has("Completion times") && !has("nan"));
}

TEST_CASE("the pages for 131,072 GPUs are under 5 MB, and each pod opens") {
  const ScratchFolder folder;
  const std::string command = GENERATE("size", "run");
  REQUIRE(cli({command, "llama3-405b-131k", "--html", folder.path("page.html"), "--set",
               "jobs.0.training.dp=8", "--set", "jobs.0.training.global_batch=1024"})
              .status == 0);
  CHECK(std::filesystem::file_size(folder.path("page.html")) < 5'000'000);
  const std::string page = open_page(folder.path("page.html"));
  CHECK(occurrences(page, "<div class=\"pod\"") == 32);
  CHECK(occurrences(page, "href=\"#pod32\"") == 3);
  CHECK(occurrences(page, "id=\"pod32\"") == 1);
}

}  // namespace

}  // namespace closim
