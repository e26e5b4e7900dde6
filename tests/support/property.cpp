#include "support/property.hpp"

#include <rapidcheck.h>

#include <sstream>

#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

std::uint32_t draw(std::uint32_t least, std::uint32_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

void expect(bool condition, const char* what) {
  if (!condition) RC_FAIL(what + ("\nThe last scenario was:\n" + last_scenario()));
}

void discard() { RC_DISCARD("the case does not apply"); }

void check_property(int cases, const std::function<void()>& property) {
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = cases;
  const rc::detail::TestResult result =
      rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  INFO(message.str());
  CHECK(result.is<rc::detail::SuccessResult>());
}

}  // namespace closim::tests
