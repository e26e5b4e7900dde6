closim_layer(topology
  bisection.cpp
  clos_builder.cpp
  clos_shape.cpp
  fabric.cpp
  fabric_spec.cpp
  hardware.cpp
  routing/clos_router.cpp
  routing/ftree.cpp
  routing/minhop.cpp
  routing/port_balancer.cpp
  routing/router.cpp
  routing/routing.cpp
  routing/subnet.cpp
  routing/table_router.cpp)
target_link_libraries(closim_topology PUBLIC closim_base)
