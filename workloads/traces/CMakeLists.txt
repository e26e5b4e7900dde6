# protoc's classes are a library of their own, so that our warnings and the linter leave them out.
protobuf_generate_cpp(schema_source schema_header chakra.proto)
add_library(closim_chakra_schema STATIC ${schema_source})
target_include_directories(closim_chakra_schema SYSTEM INTERFACE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(closim_chakra_schema PUBLIC PkgConfig::protobuf_lite)
closim_compile_options(closim_chakra_schema 2)
target_compile_options(closim_chakra_schema PRIVATE -w)
add_dependencies(closim_generated closim_chakra_schema)
