// Opens pages in headless Chromium.
#pragma once

#include "support/catch.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {

// The page as the browser has built it, without its scripts. A message on the console fails the test.
inline std::string open_page(const std::string& path) {
  const ScratchFolder profile;
  const ProgramRun page =
      run_program({"chromium", "--headless", "--no-sandbox", "--disable-background-networking",
                   "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr",
                   "--user-data-dir=" + profile.path(), "--dump-dom", "file://" + path});
  CHECK_THAT(page.err, !has("CONSOLE"));
  CHECK(page.out.find("</html>") != std::string::npos);
  return page.out.substr(0, page.out.find("<noscript>"));
}

}  // namespace closim::tests
