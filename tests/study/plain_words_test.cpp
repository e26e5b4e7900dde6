#include "sim/study/plain_words.hpp"

#include "support/catch.hpp"

namespace closim::tests {
namespace {

TEST_CASE("a key and its value read as plain words") {
  CHECK(plain_setting("fabric.oversubscription", "3") == "3:1 oversubscription");
  CHECK(plain_setting("fabric.oversubscription", "[1, \"7:1\"]") == "1:1 then 7:1 oversubscription");
  CHECK(plain_setting("fabric.gpus", "16384") == "16,384 GPUs");
  CHECK(plain_setting("fabric.planes", "1") == "1 plane");
  CHECK(plain_setting("fabric.levels.1.up", "8") == "8 uplinks for each spine");
  CHECK(plain_setting("fabric.host.nic_speed", "800G") == "host NIC speed at 800G");
  CHECK(plain_setting("network.packet.congestion_control", "none") == "no congestion control");
  CHECK(plain_setting("network.sharp", "true") == "sharp on");
  CHECK(plain_setting("network.routing", "") == "the default routing");
  CHECK(plain_setting("jobs.0.training.model.base", "llama3-70b") == "llama3-70b model");
  CHECK(plain_setting("jobs.1.placement.strategy", "random") == "random placement of job 2");
  CHECK(plain_key("faults.2.speed") == "faults speed (item 3)");
}

}  // namespace

}  // namespace closim::tests
