// How many bytes a switch holds for one input before it stops that link. Both engines follow these.
#pragma once

#include "sim/network/network.hpp"

namespace closim::inline network {

// What a link can still deliver to its switch's queues once that switch has told it to stop.
Bytes bytes_in_flight(const Network& network, LinkId link);
// Under credits: that of one lane of the link.
Bytes lane_buffer(const Network& network, LinkId link);
// Otherwise: what all the switch's ports share.
Bytes shared_buffer(const Network& network, NodeId at);
// The most that one input holds, which it does when the switch's others hold nothing.
Bytes most_held(const Network& network, LinkId link);

}  // namespace closim::inline network
