// Keys and their values, for a reader who has never seen a scenario.
#pragma once

#include "base/standard.hpp"

namespace closim::inline study {

// fabric.host.nic_speed becomes "host NIC speed", and jobs.1.placement "placement of job 2".
std::string plain_key(std::string_view key);

// "3:1 oversubscription", "4 planes", "spray routing".
std::string plain_setting(std::string_view key, const std::string& value);

}  // namespace closim::inline study
