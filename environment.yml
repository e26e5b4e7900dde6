# What a build needs, from conda-forge, for those who are not root. `tools/dev --conda run` makes it and uses it.
name: closim
channels:
  - conda-forge
dependencies:
  - gxx
  - binutils
  - cmake
  - ninja
  - pkg-config
  - nodejs
  - cli11
  - cpp-httplib
  - eigen
  - expat
  - fmt
  - graphviz
  - libboost-devel
  - libhwy
  - libprotobuf
  - mimalloc
  - nlohmann_json
  - spdlog>=1.15  # earlier builds carry a copy of fmt of their own
  - tbb-devel
  - yaml-cpp
