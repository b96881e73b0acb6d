#include <barocline/core/text.hpp>
#include <barocline/models/weather/diagnostics.hpp>
#include <barocline/parallel/reduce.hpp>

namespace barocline::weather {
namespace {

struct OutputField {
  io::Variable metadata;
  Quantity quantity;
  Unknown unknown; ///< from which it is computed
};

const std::vector<OutputField> output_fields{
    {{"dens", "kg m-3", "density perturbation"}, Quantity::copy, dens},
    {{"uwnd", "m s-1", "wind along x", "x_wind"}, Quantity::wind, x_momentum},
    {{"vwnd", "m s-1", "wind along y", "y_wind"}, Quantity::wind, y_momentum},
    {{"wwnd", "m s-1", "upward wind", "upward_air_velocity"}, Quantity::wind, z_momentum},
    {{"theta", "K", "potential temperature perturbation"}, Quantity::theta, rho_theta},
    {{"pres", "Pa", "pressure perturbation"}, Quantity::pressure, rho_theta}};

void validate_tracer_names(const Config& config) {
  std::set<std::string> used_names{"time", "x", "y", "z"};
  for (const OutputField& field : output_fields) used_names.insert(field.metadata.name);
  for (const TracerParameters& tracer : config.parameters.tracers)
    if (!used_names.insert(io::to_lower_case(tracer.name)).second)
      io::KeyOrigin{"tracers." + tracer.name, tracer.initial.origin}.reject(
          "expected a unique name, but another variable has this name");
}

} // namespace

void declare_diagnostics(const Config& config, diagnostics::DiagnosticRegistry& registry) {
  validate_tracer_names(config);
  const bool is_2d = config.grid.get_dimension_count() == 2;
  const std::string per_width = is_2d ? " m-1" : "";
  const auto state = registry.add_group("state");
  const auto add_field = [&](io::Variable metadata, bool is_default) {
    metadata.dimensions = {"z", "y", "x"};
    if (is_2d) std::erase(metadata.dimensions, "y");
    state.add_field(std::move(metadata), {.is_default = is_default});
  };

  const auto totals = registry.add_group("totals");
  totals.add_scalar("mass", "kg" + per_width, "total mass")
      .add_scalar("rho_theta", "K kg" + per_width, "total of density times potential temperature")
      .add_scalar("energy", "J" + per_width, "total energy: kinetic, internal and potential");
  for (const auto& [metadata, quantity, unknown] : output_fields) {
    if (unknown >= config.count_unknowns()) continue;
    add_field(metadata, quantity != Quantity::pressure);
    if (quantity == Quantity::wind || quantity == Quantity::theta) totals.add_extremes(metadata);
  }

  for (const Tracer& tracer : config.tracers) {
    const io::Variable metadata{tracer.name, "1", "mixing ratio of " + tracer.name};
    add_field(metadata, true);
    registry.add_group("tracer." + tracer.name)
        .add_scalar(tracer.name + "_total", "kg" + per_width, "total mass of " + tracer.name)
        .add_extremes(metadata);
  }
}

template <class Real>
DiagnosticsCalculator<Real>::DiagnosticsCalculator(const Config& config, const FieldIds& ids,
                                                   const fields::FieldStore<Real>& store,
                                                   const BackgroundTables<Real>& tables)
    : config_(config), ids_(ids), store_(store), tables_(tables) {
  using Kernel = ComputeTotals<Real>;
  const numerics::BoxGrid& grid = config.grid;
  const double level_size = 1.0 * grid.cells.x * grid.cells.y;
  for (int k = 0; k < grid.cells.z; ++k) {
    const double z = grid.get_centre(Axis::z, k);
    const Level<double> level = config.background.compute_level(z);
    background_totals_[Kernel::mass] += level_size * level.dens;
    background_totals_[Kernel::rho_theta_sum] += level_size * level.rho_theta;
    background_totals_[Kernel::energy] +=
        level_size * (level.pressure * cv / gas_constant + level.dens * gravity * z);
  }
}

template <class Real>
void DiagnosticsCalculator<Real>::compute_diagnostics(diagnostics::DiagnosticSink& sink) const {
  for (const std::string& name : sink.list_requested_fields("state"))
    sink.set_field(name, compute_field(name));
  if (sink.is_requested("totals")) compute_totals(sink);
  for (std::size_t n = 0; n < config_.tracers.size(); ++n)
    if (sink.is_requested("tracer." + config_.tracers[n].name)) compute_tracer_totals(n, sink);
}

template <class Real> double DiagnosticsCalculator<Real>::find_max_signal_rate() const {
  const auto [x, y, z] = config_.get_inverse_spacing();
  return parallel::reduce(store_.get_context(),
                          FindMaxSignalRate<Real>{make_reader(), {}, {Real(x), Real(y), Real(z)}})
      .maxima[0];
}

template <class Real> StateReader<Real> DiagnosticsCalculator<Real>::make_reader() const {
  StateReader<Real> reader{.layout = store_.get_layout(ids_.volume),
                           .levels = tables_.get_levels()};
  for (int n = 0; n < max_unknown_count; ++n)
    reader.unknowns[n] = store_.get_current(ids_.unknowns[n]).origin;
  return reader;
}

template <class Real>
numerics::FieldView<Real>
DiagnosticsCalculator<Real>::compute_field(const std::string& name) const {
  const auto tracer = std::ranges::find(config_.tracers, name, &Tracer::name);
  if (tracer != config_.tracers.end())
    return store_.get_current(ids_.tracers[tracer - config_.tracers.begin()].mixing_ratio);
  const OutputField& field = *std::ranges::find(
      output_fields, name, [](const OutputField& entry) { return entry.metadata.name; });
  const numerics::FieldView<Real> source = store_.get_current(ids_.unknowns[field.unknown]);
  if (field.quantity == Quantity::copy) return source;
  const numerics::FieldView<Real> result =
      store_.get_next(ids_.unknowns[dens]); // free between steps
  result.device->run(ComputeOutputField<Real>{make_reader(), result.layout.cells, field.quantity,
                                              source.origin, result.origin});
  return result;
}

template <class Real>
void DiagnosticsCalculator<Real>::compute_totals(diagnostics::DiagnosticSink& sink) const {
  using Kernel = ComputeTotals<Real>;
  const parallel::Context& context = store_.get_context();
  const auto totals = parallel::reduce(
      context,
      Kernel{make_reader(), {}, Real(config_.grid.spacing(Axis::z)), context.grid.part().start.z});
  for (const auto& [name, index] : {std::pair{"mass", Kernel::mass},
                                    {"rho_theta", Kernel::rho_theta_sum},
                                    {"energy", Kernel::energy}})
    sink.set_scalar(name, (background_totals_[index] + totals.sums[index]) *
                              config_.grid.get_cell_volume());
  for (const auto& [name, index] : {std::pair{"theta", Kernel::theta},
                                    {"uwnd", Kernel::u},
                                    {"vwnd", Kernel::v},
                                    {"wwnd", Kernel::w}})
    sink.set_extremes(name, -totals.maxima[Kernel::extreme_count + index], totals.maxima[index]);
}

template <class Real>
void DiagnosticsCalculator<Real>::compute_tracer_totals(std::size_t tracer_index,
                                                        diagnostics::DiagnosticSink& sink) const {
  const std::string& name = config_.tracers[tracer_index].name;
  const Real* mixing_ratio = store_.get_current(ids_.tracers[tracer_index].mixing_ratio).origin;
  const auto totals = parallel::reduce(store_.get_context(),
                                       ComputeTracerTotals<Real>{make_reader(), {}, mixing_ratio});
  sink.set_scalar(name + "_total", totals.sums[0] * config_.grid.get_cell_volume());
  sink.set_extremes(name, -totals.maxima[1], totals.maxima[0]);
}

template class DiagnosticsCalculator<float>;
template class DiagnosticsCalculator<double>;

} // namespace barocline::weather
