// Evaluates an ocean ecosystem for arrays of independent cells.

#include <barocline/core/errors.hpp>
#include <barocline/exec/cpu/parallel_for.hpp>
#include <barocline/models/ocean/biogeochemistry/biology_config.hpp>
#include <barocline/models/ocean/ocean.hpp>
#include <barocline/python/bindings.hpp>
#include <barocline/run/plan.hpp>

#include <nanobind/stl/variant.h>
#include <ranges>

namespace barocline::python {
namespace {

using CellArray = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
/// A scalar applies to every cell.
using CellInputs = std::map<std::string, std::variant<double, CellArray>>;
using ResultGroup = ocean::NamedArrays ocean::CellResults::*;

/// The cells of one call to the ecosystem, whose inputs and results then stay in the cache.
constexpr std::int64_t block_size = 1024;

ocean::Ecosystem load_ecosystem(const std::optional<std::filesystem::path>& name,
                                const std::string& toml,
                                const std::vector<std::string>& overrides) {
  const io::Case settings = io::read_case(load_case(name, toml, overrides), overrides,
                                          run::build_schemas(cli::get_model_types()));
  if (settings.text("model") != "ocean") settings.get_origin("model").reject_value("\"ocean\"");
  if (settings.text("biology.model") == "none")
    settings.get_origin("biology.model").reject_value("an ecosystem");
  return ocean::configure_ecosystem(settings, ocean::list_ecosystems());
}

/// The inputs and results of some consecutive cells.
class CellBlock {
public:
  CellBlock(std::int64_t first, std::int64_t cell_count)
      : first_(first), is_missing_(std::min(block_size, cell_count - first)) {}

  ocean::NamedArrays slice_inputs(const CellInputs& inputs) {
    ocean::NamedArrays slices;
    for (const auto& [name, input] : inputs) {
      std::vector<double>& slice = slices[name];
      if (const auto* array = std::get_if<CellArray>(&input))
        slice.assign(array->data() + first_, array->data() + first_ + is_missing_.size());
      else slice.assign(is_missing_.size(), std::get<double>(input));
      for (std::size_t cell = 0; cell < slice.size(); ++cell)
        if (std::isnan(slice[cell])) is_missing_[cell] = true;
    }
    return slices;
  }

  /// `row` has an element for each cell of all blocks.
  void store_results(const std::vector<double>& values, double* row) const {
    for (std::size_t cell = 0; cell < is_missing_.size(); ++cell)
      row[first_ + cell] = is_missing_[cell] ? NAN : values[cell];
  }

private:
  std::int64_t first_;
  std::vector<bool> is_missing_;
};

/// One row of `cell_count` values for each of `names`.
struct ResultTable {
  std::vector<std::string> names;
  std::vector<double> values;
};

ResultTable evaluate_blocks(const ocean::Ecosystem& ecosystem, ResultGroup group,
                            const CellInputs& tracers, const CellInputs& environment,
                            std::int64_t cell_count) {
  ResultTable table;
  const auto evaluate_block = [&](std::int64_t index) {
    CellBlock block(index * block_size, cell_count);
    const ocean::NamedArrays results =
        ecosystem.evaluate_cells(block.slice_inputs(tracers), block.slice_inputs(environment)).*
        group;
    if (index == 0) {
      table.names = std::views::keys(results) | std::ranges::to<std::vector>();
      table.values.resize(results.size() * cell_count);
    }
    for (std::int64_t row = 0; const auto& [name, values] : results)
      block.store_results(values, table.values.data() + cell_count * row++);
  };
  // Only the first block can throw, since all have the same names.
  evaluate_block(0);
  if (cell_count <= block_size) return table;
  const auto ranks = parallel::make_serial_communicator();
  exec::parallel_for(*select_resources(*ranks, "cpu", 0).device, (cell_count - 1) / block_size,
                     cell_count * std::ssize(tracers), [&](std::int64_t first, std::int64_t last) {
                       for (std::int64_t index = first; index < last; ++index)
                         evaluate_block(index + 1);
                     });
  return table;
}

template <ResultGroup group>
auto evaluate_group(const ocean::Ecosystem& ecosystem, const CellInputs& tracers,
                    const CellInputs& environment, std::int64_t cell_count) {
  auto table = std::make_unique<ResultTable>();
  {
    const EngineCall call;
    *table = evaluate_blocks(ecosystem, group, tracers, environment, cell_count);
  }
  ResultTable& results = *table;
  const nb::capsule owner(table.release(),
                          [](void* memory) noexcept { delete static_cast<ResultTable*>(memory); });
  return std::pair{results.names, nb::ndarray<nb::numpy, double, nb::ndim<1>>(
                                      results.values.data(), {results.values.size()}, owner)};
}

template <class Spec> auto list_units(const std::vector<Spec>& specs) {
  std::vector<std::pair<std::string, std::string>> units;
  units.reserve(specs.size());
  for (const Spec& spec : specs) units.emplace_back(spec.name, spec.unit);
  return units;
}

} // namespace

void bind_ecosystem(nb::module_& module) {
  using ocean::CellResults, ocean::Ecosystem;
  module.def("list_ecosystem_names", [] {
    return std::views::transform(ocean::list_ecosystems(), &ocean::EcosystemDefinition::name) |
           std::ranges::to<std::vector>();
  });
  module.def("load_ecosystem", load_ecosystem, nb::arg().none(), nb::arg(), nb::arg(),
             WithoutGil());
  nb::class_<Ecosystem>(module, "Ecosystem")
      .def_prop_ro("tracer_units",
                   [](const Ecosystem& ecosystem) { return list_units(ecosystem.spec.tracers); })
      .def_prop_ro(
          "diagnostic_units",
          [](const Ecosystem& ecosystem) { return list_units(ecosystem.spec.diagnostics); })
      .def("compute_tendencies", evaluate_group<&CellResults::tendencies>)
      .def("compute_diagnostics", evaluate_group<&CellResults::diagnostics>)
      .def("compute_sinking_speeds", evaluate_group<&CellResults::sinking_speeds>);
}

} // namespace barocline::python
