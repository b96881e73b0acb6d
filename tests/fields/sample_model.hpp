#pragma once
// A model with a field of every kind. It computes on the host, and its results are exact.

#include <barocline/fields/list_order.hpp>
#include <barocline/run/model.hpp>
#include <barocline/run/precision.hpp>

#include <ranges>

namespace barocline::test {

inline constexpr exec::Index3 sample_shape{8, 6, 12}, sample_nest_shape{12, 5, 3};
inline constexpr int sample_particle_count = 20, sample_output_length = 16;

struct SampleIds {
  fields::SpaceId volume;
  fields::FieldId heat, nest_heat, soil, particle_cell;
  fields::TypedFieldId<std::int32_t> surface_class;
  fields::ListId particles;
};

inline SampleIds declare_sample_fields(fields::FieldRegistry& registry) {
  using enum fields::FieldOutput;
  const fields::DomainId nest = registry.add_domain("nest", {.cells = sample_nest_shape});
  SampleIds ids{.volume = registry.add_volume({.halo_width = {1, 1, 1}})};
  ids.heat = registry.add_field({.metadata = {"heat", "K", "heat", "", {"z", "y", "x"}},
                                 .space = ids.volume,
                                 .has_next_register = true,
                                 .output = by_default});
  ids.nest_heat =
      registry.add_field({.metadata = {"heat"}, .space = registry.add_volume({.domain = nest})});
  ids.soil = registry.add_field({.metadata = {"soil"},
                                 .space = registry.add_surface({}, 2),
                                 .role = fields::FieldRole::persistent});
  ids.surface_class = registry.add_field<std::int32_t>(
      {.metadata = {"surface_class", "1", "surface class", "", {"y", "x"}},
       .space = registry.add_surface(),
       .output = by_default,
       .edit_name = "class"});
  const auto find_cell = [](std::int64_t /*identifier*/, std::span<const double> position) {
    return exec::Box{{}, sample_shape}.get_cell(static_cast<std::int64_t>(position[0]));
  };
  ids.particles =
      registry.add_list({"particle", sample_particle_count, find_cell, {"particle_cell"}});
  ids.particle_cell =
      registry.add_field({.metadata = {"particle_cell", "1", "cell index", "", {"particle"}},
                          .space = ids.particles.space,
                          .output = by_default});
  return ids;
}

/// The identifiers decrease with `index`, and are too large for a double to represent.
inline std::int64_t get_sample_identifier(int index) { return (std::int64_t{1} << 60) - index; }
inline int get_sample_cell_index(int index) { return 29 * index; }

/// A step adds 1 to each dense field, and removes the four particles with the largest identifiers.
template <class Real> class SampleModel final : public run::Model {
public:
  SampleModel(const fields::FieldRegistry& registry, const SampleIds& ids,
              const parallel::Context& context)
      : ids_(ids), store_(registry, context) {}

  fields::AnyFieldStore& get_field_store() override { return store_; }

  void set_initial_state() override {
    const auto sample_index = [](const exec::Box& slab, std::vector<double>& values) {
      values.resize(slab.size());
      for (std::int64_t n = 0; n < std::ssize(values); ++n)
        values[n] = static_cast<double>(exec::get_linear_index({16, 16, 16}, slab.get_cell(n)));
    };
    for (const fields::FieldId id : {ids_.heat, ids_.nest_heat, ids_.soil})
      store_.assign_field(id, sample_index);
    store_.assign_field(ids_.surface_class, sample_index);

    std::vector<std::int64_t> identifiers;
    std::vector<Real> cells;
    const exec::Box& local_box = store_.get_context().grid.part();
    for (int index = 0; index < sample_particle_count; ++index)
      for (std::int64_t n = 0; n < exec::volume(local_box.cells); ++n)
        if (exec::get_linear_index(sample_shape, local_box.get_cell(n)) ==
            get_sample_cell_index(index)) {
          identifiers.push_back(get_sample_identifier(index));
          cells.push_back(static_cast<Real>(get_sample_cell_index(index)));
        }
    set_particles(identifiers, cells);
  }

  double time_step() override { return 1; }

  void advance(const run::Clock& clock, int step_count) override {
    increment_field(ids_.heat, store_.get_next(ids_.heat), step_count);
    store_.swap_registers(ids_.heat);
    for (const fields::FieldId id : {ids_.nest_heat, ids_.soil})
      increment_field(id, store_.get_current(id), step_count);
    increment_field(ids_.surface_class, store_.get_current(ids_.surface_class), step_count);

    auto identifiers = fields::download_values(store_.get_current(ids_.particles.identifier));
    auto cells = fields::download_values(store_.get_current(ids_.particle_cell));
    const std::int64_t max_identifier =
        get_sample_identifier(4 * (static_cast<int>(clock.get_step()) + step_count));
    for (std::ptrdiff_t n = std::ssize(identifiers) - 1; n >= 0; --n)
      if (identifiers[n] > max_identifier) {
        identifiers.erase(identifiers.begin() + n);
        cells.erase(cells.begin() + n);
      }
    set_particles(identifiers, cells);
  }

private:
  template <class Element, class T>
  void increment_field(fields::TypedFieldId<Element> id, const numerics::FieldView<T>& result,
                       int increment) {
    std::vector<T> values = fields::download_values(store_.get_current(id));
    for (T& value : values) value += static_cast<T>(increment);
    result.upload(result.part(), values.data());
  }

  void set_particles(const std::vector<std::int64_t>& identifiers, const std::vector<Real>& cells) {
    store_.set_list_length(ids_.particles, identifiers.size());
    exec::Device& device = store_.get_context().device;
    exec::upload(device, store_.get_current(ids_.particles.identifier).origin, identifiers);
    exec::upload(device, store_.get_current(ids_.particle_cell).origin, cells);
  }

  SampleIds ids_;
  fields::FieldStore<Real> store_;
};

class SampleExperiment final : public run::Experiment {
public:
  explicit SampleExperiment(const io::Case& settings) : precision_(run::read_precision(settings)) {}

  run::Description describe() const override {
    return {.grid = "sample grid",
            .splitting = {.cells = sample_shape, .periodic = {true, true, false}},
            .time_step_rule = "fixed"};
  }
  std::vector<io::Coordinate> coordinates(int stride) const override {
    std::vector<io::Coordinate> all = io::cell_centres({sample_shape, {8, 6, 12}}, stride);
    all.push_back({exec::Axis::x,
                   {"particle", "1", "index in order of identifier"},
                   {std::from_range, std::views::iota(0, sample_output_length)}});
    return all;
  }
  void declare_fields(fields::FieldRegistry& registry) override {
    ids_ = declare_sample_fields(registry);
  }
  double check(int /*thread_count*/) const override { return 1; }
  std::unique_ptr<run::Model> build(const parallel::Context& context) const override {
    return run::in_precision(precision_, [&]<class Real>(Real) -> std::unique_ptr<run::Model> {
      return std::make_unique<SampleModel<Real>>(get_field_registry(), ids_, context);
    });
  }

private:
  run::Precision precision_;
  SampleIds ids_;
};

inline run::ModelType make_sample_model_type() {
  return {"sample", {}, [](const io::Case& settings) {
            return std::make_unique<SampleExperiment>(settings);
          }};
}

} // namespace barocline::test
