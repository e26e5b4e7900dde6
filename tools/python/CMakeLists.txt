# The extension closim._core. setup.py builds this target, and puts it in the wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(closim_python NO_EXTRAS ${sources})
closim_compile_options(closim_python 1)
target_link_libraries(closim_python PRIVATE closim_commands)
target_link_options(closim_python PRIVATE LINKER:--exclude-libs,ALL $<$<CONFIG:Release>:-s>)
set_target_properties(closim_python PROPERTIES OUTPUT_NAME _core UNITY_BUILD ON)
