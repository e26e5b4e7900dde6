// The extension closim._core, which only the package itself imports. closim/_core.pyi gives its types.
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "tools/python/tables.hpp"

namespace closim::python {
namespace {

namespace py = pybind11;
using namespace py::literals;
using Unlocked = py::call_guard<py::gil_scoped_release>;

// The classes are the package's own.
void raise(const char* name, const std::string& message) {
  PyErr_SetString(py::module_::import("closim._errors").attr(name).ptr(), printable(message).c_str());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11's signature
void translate_error(std::exception_ptr error) {
  try {
    if (error) std::rethrow_exception(error);
  } catch (const InputError& bad_input) {
    raise("InputError", bad_input.what());
  } catch (const StuckError& stuck) {
    raise("StuckError", stuck.what());
  }
}

void add_sources(py::module_& core) {
  py::class_<ScenarioSource>(core, "Source")
      .def("with_settings",
           [](const ScenarioSource& source, const std::vector<std::string>& settings) {
             return source.with(settings, "--set");
           })
      .def("with_paths_of", [](ScenarioSource source, const Built& built) {
        resolve_as_read(source.document, built.scenario.document);
        return source;
      });
  core.def(
      "open_scenario", [](const std::filesystem::path& name) { return open_scenario(name.string()); },
      Unlocked());
  core.def("open_json", open_json, Unlocked());
}

void add_types(py::module_& core) {
  py::class_<Call>(core, "Call")
      .def(py::init([](std::uint32_t threads, bool forced) {
        auto call = std::make_unique<Call>();
        call->threads = threads;
        call->forced = forced;
        return call;
      }))
      .def("cancel", [](const Call& call) { call.cancel.raise(); })
      .def("stage_and_share", [](const Call& call) { return call.progress.stage_and_share(); })
      .def("line", [](const Call& call, bool with_bar) { return call.progress.line(with_bar); });
  py::class_<NamedLink>(core, "Link")
      .def_property_readonly("link", [](const NamedLink& link) { return link.link.value; })
      .def_readonly("source", &NamedLink::from)
      .def_readonly("destination", &NamedLink::to);
  py::class_<FlowColumns>(core, "Flows").def("columns", flow_columns);
  py::class_<Built, std::shared_ptr<Built>>(core, "Built")
      .def("link_columns", link_columns)
      .def("graph_lists", graph_lists)
      .def("list_flows", list_flows, Unlocked())
      .def("find_path", find_path, Unlocked());
  py::class_<Reply>(core, "Reply")
      .def_readonly("json", &Reply::json)
      .def_readonly("text", &Reply::text)
      .def_readonly("warnings", &Reply::warnings)
      .def_readonly("csv", &Reply::csv)
      .def_readonly("built", &Reply::built);
  py::class_<Extras>(core, "Extras")
      .def(py::init<std::shared_ptr<Built>, std::optional<std::filesystem::path>, std::vector<std::string>,
                    std::vector<std::pair<std::string, std::string>>, std::optional<std::uint32_t>>(),
           "earlier"_a = nullptr, "out"_a = py::none(), "settings"_a = py::list(), "axes"_a = py::list(),
           "seeds"_a = py::none());
}

void define_module(py::module_& core) {
  py::register_local_exception_translator(translate_error);
  add_sources(core);
  add_types(core);
  core.def("version", closim_version);
  core.def("ask", ask, Unlocked());
}

}  // namespace
}  // namespace closim::python

// NOLINTNEXTLINE(readability-identifier-naming): pybind11's names
PYBIND11_MODULE(_core, core) { closim::python::define_module(core); }
