// Access to the registered fields and diagnostics of a session.

#include <barocline/core/errors.hpp>
#include <barocline/python/session.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ranges>
#include <set>

namespace barocline::python {
namespace {

using diagnostics::Kind;
using exec::Axis;
using fields::FieldRegistry;

/// The axis of each coordinate that is a dimension, by name.
const std::map<std::string, Axis>& get_dimension_axes(Session& session) {
  std::map<std::string, Axis>& axes = session.dimension_axes;
  if (axes.empty())
    for (const io::Coordinate& coordinate : session.plan->get_experiment().coordinates(1))
      if (coordinate.variable.dimensions.empty())
        axes.emplace(coordinate.variable.name, coordinate.axis);
  return axes;
}

/// An array on the coordinates `dimensions`.
Array make_labelled_array(Session& session, const io::AnyArrayView& view,
                          const std::vector<std::string>& dimensions) {
  Array array{session.resources, session.shared_from_this(), view, {}, dimensions};
  for (const std::string& name : dimensions)
    array.axes.push_back(get_dimension_axes(session).at(name));
  return array;
}

/// The dimensions of the diagnostic field `name`; without one, those that most fields have.
std::vector<std::string> find_volume_dimensions(const run::Plan& plan, const std::string& name) {
  const diagnostics::DiagnosticRegistry& registry = plan.get_diagnostics();
  if (const auto* spec = registry.find_diagnostic(Kind::field, name))
    return spec->metadata.dimensions;
  std::map<std::vector<std::string>, int> counts;
  for (const diagnostics::DiagnosticSpec& spec : registry.list_diagnostics(Kind::field))
    ++counts[spec.metadata.dimensions];
  if (counts.empty()) return {};
  // Volumes take precedence over surfaces.
  return std::ranges::max_element(
             counts, {},
             [](const auto& entry) { return std::pair(entry.first.size(), entry.second); })
      ->first;
}

/// A view of the current register of the field with that index in the registry.
Array make_registered_array(Session& session, int field_index) {
  const fields::AnyFieldStore& store = session.run.get_simulation().get_model().get_field_store();
  const fields::FieldSpec& spec = store.get_registry().get_fields()[field_index].spec;
  const FieldRegistry::Space& space = store.get_registry().get_spaces()[spec.space.index];
  const io::AnyArrayView view = store.get_any_view(field_index);
  const auto make_unlabelled_array = [&](std::vector<Axis> axes) {
    return Array{session.resources, session.shared_from_this(), view, std::move(axes), {}};
  };
  if (space.kind == fields::SpaceKind::list) return make_unlabelled_array({Axis::x});
  const bool is_one_layer = space.kind == fields::SpaceKind::surface && space.layer_count == 1;
  if (space.options.domain.index == 0) {
    std::vector<std::string> dimensions = spec.metadata.dimensions;
    if (dimensions.empty() && (is_one_layer || space.kind == fields::SpaceKind::volume)) {
      dimensions = find_volume_dimensions(*session.plan, spec.metadata.name);
      if (is_one_layer)
        std::erase_if(dimensions, [&](const std::string& name) {
          return get_dimension_axes(session).at(name) == Axis::z;
        });
    }
    const auto is_coordinate = [&](const std::string& name) {
      return get_dimension_axes(session).contains(name);
    };
    if (!dimensions.empty() && std::ranges::all_of(dimensions, is_coordinate))
      return make_labelled_array(session, view, dimensions);
  }
  return is_one_layer ? make_unlabelled_array({Axis::y, Axis::x})
                      : make_unlabelled_array({Axis::z, Axis::y, Axis::x});
}

/// The index of each registered field, by `<domain>.<name>` outside the root domain. With
/// `uses_edit_names`, a field's `edit_name` replaces its name.
std::map<std::string, int> list_registered_fields(const run::Plan& plan, bool uses_edit_names) {
  const FieldRegistry& registry = plan.get_experiment().get_field_registry();
  std::map<std::string, int> indices;
  for (int index = 0; const auto& [spec, element_type] : registry.get_fields()) {
    const int domain = registry.get_spaces()[spec.space.index].options.domain.index;
    const std::string& name =
        uses_edit_names && !spec.edit_name.empty() ? spec.edit_name : spec.metadata.name;
    indices.emplace(domain == 0 ? name
                                : io::make_entry_name(name, registry.get_domains()[domain].name),
                    index++);
  }
  return indices;
}

/// A copy of the diagnostic field `name`, or else of the registered field of that name. Collective.
Array copy_field(Session& session, const std::string& name) {
  const auto lock = session.lock_session();
  const diagnostics::DiagnosticRegistry& registry = session.plan->get_diagnostics();
  if (const auto* spec = registry.find_diagnostic(Kind::field, name)) {
    Array result;
    run::Simulation& simulation = session.run.get_simulation();
    simulation.compute_field(name, [&](const std::string&, const numerics::AnyFieldView& view) {
      Array array =
          make_labelled_array(session, io::to_array_view(view), spec->metadata.dimensions);
      // Only the ranks at the start of the z axis compute a surface.
      if (!std::ranges::contains(array.axes, Axis::z) &&
          simulation.get_context().grid.part().start.z > 0)
        std::visit([](auto& surface) { surface.layout.cells = {}; }, array.field);
      result = array.copy();
    });
    return result;
  }
  const auto indices = list_registered_fields(*session.plan, false);
  if (indices.contains(name)) return make_registered_array(session, indices.at(name)).copy();
  std::set<std::string> names;
  for (const auto& spec : registry.list_diagnostics(Kind::field)) names.insert(spec.metadata.name);
  for (const auto& [registered_name, index] : indices) names.insert(registered_name);
  throw InputError(
      fmt::format("field name: expected one of {}, got {}", fmt::join(names, ", "), name));
}

/// A field without an array is a diagnostic, of which the caller edits a copy.
std::vector<std::pair<std::string, std::optional<Array>>> list_editable_fields(Session& session) {
  const auto lock = session.lock_session();
  const auto indices = list_registered_fields(*session.plan, true);
  std::vector<std::pair<std::string, std::optional<Array>>> arrays;
  for (const auto& [name, view] : session.run.get_simulation().list_editable_fields())
    arrays.emplace_back(name, view ? std::optional(make_registered_array(session, indices.at(name)))
                                   : std::nullopt);
  return arrays;
}

/// Views of the fields that are checkpointed but not prognostic.
std::map<std::string, Array> list_persistent_fields(Session& session) {
  const auto lock = session.lock_session();
  const auto& declared = session.plan->get_experiment().get_field_registry().get_fields();
  std::map<std::string, Array> arrays;
  for (const auto& [name, index] : list_registered_fields(*session.plan, true))
    if (declared[index].spec.role == fields::FieldRole::persistent)
      arrays.emplace(name, make_registered_array(session, index));
  return arrays;
}

void apply_edits(Session& session, const std::map<std::string, Array>& arrays) {
  const auto lock = session.lock_session();
  fields::FieldEdits edits;
  for (const auto& [name, array] : arrays) edits.emplace(name, array.field);
  session.run.apply_edits(edits);
}

/// Computes only the groups of the declared statistics `names`. Collective.
diagnostics::Statistics compute_statistics(Session& session,
                                           const std::vector<std::string>& names) {
  const auto lock = session.lock_session();
  const diagnostics::DiagnosticRegistry& registry = session.plan->get_diagnostics();
  std::vector<diagnostics::DiagnosticSpec> requested = registry.list_diagnostics(Kind::statistic);
  std::erase_if(requested, [&](const auto& spec) {
    return !std::ranges::contains(names, spec.metadata.name);
  });
  return diagnostics::evaluate_plan(registry.plan_evaluation(requested),
                                    session.run.get_simulation());
}

/// Returns the coordinates whose dimensions are all in `ranges`, restricted to those index ranges.
std::vector<io::Coordinate> get_coordinates(Session& session, const IndexRanges& ranges) {
  if (const auto cached = session.coordinates.find(ranges); cached != session.coordinates.end())
    return cached->second;
  const std::vector<io::Coordinate> all = session.plan->get_experiment().coordinates(1);
  const auto find_dimension = [&](const std::string& name) {
    return std::ranges::find(all, name,
                             [](const io::Coordinate& other) { return other.variable.name; });
  };
  std::vector<io::Coordinate> selected;
  for (const io::Coordinate& coordinate : all) {
    std::vector<std::string> dimensions = coordinate.variable.dimensions;
    if (dimensions.empty()) dimensions = {coordinate.variable.name};
    if (!std::ranges::all_of(dimensions,
                             [&](const std::string& name) { return ranges.contains(name); }))
      continue;
    exec::Index3 shape{1, 1, 1};
    exec::Box box{{}, shape};
    for (const auto& [axis, name] :
         std::views::zip(exec::all_axes, dimensions | std::views::reverse)) {
      shape[axis] = static_cast<int>(find_dimension(name)->values.size());
      const auto [start, stop] = ranges.at(name);
      box.start[axis] = std::clamp(start, 0, shape[axis]);
      box.cells[axis] = std::clamp(stop, box.start[axis], shape[axis]) - box.start[axis];
    }
    std::vector<double> values(box.size());
    if (coordinate.read_values && !values.empty()) values = coordinate.read_values(box);
    else
      for (std::int64_t n = 0; n < std::ssize(values); ++n)
        values[n] = coordinate.values[exec::get_linear_index(shape, box.get_cell(n))];
    selected.push_back({coordinate.axis, coordinate.variable, std::move(values)});
  }
  return session.coordinates[ranges] = std::move(selected);
}

void bind_metadata(nb::module_& module) {
  using diagnostics::DiagnosticSpec, io::Coordinate, io::Variable;
  nb::class_<Variable>(module, "Variable")
      .def_ro("name", &Variable::name)
      .def_ro("units", &Variable::unit)
      .def_ro("long_name", &Variable::long_name)
      .def_ro("standard_name", &Variable::standard_name)
      .def_ro("dimensions", &Variable::dimensions);
  nb::class_<Coordinate>(module, "Coordinate")
      .def_ro("variable", &Coordinate::variable)
      .def_ro("values", &Coordinate::values);
  nb::class_<DiagnosticSpec>(module, "Diagnostic")
      .def_ro("variable", &DiagnosticSpec::metadata)
      .def_prop_ro("is_default",
                   [](const DiagnosticSpec& spec) { return spec.options.is_default; });
}

} // namespace

void bind_session_fields(nb::module_& module, nb::class_<Session>& session_class) {
  bind_metadata(module);
  const auto list_diagnostics = [](Kind kind) {
    return
        [kind](Session& session) { return session.plan->get_diagnostics().list_diagnostics(kind); };
  };
  session_class.def("copy_field", copy_field, WithoutGil())
      .def("list_editable_fields", list_editable_fields, WithoutGil())
      .def("list_persistent_fields", list_persistent_fields, WithoutGil())
      .def("apply_edits", apply_edits, WithoutGil())
      .def("compute_statistics", compute_statistics, WithoutGil())
      .def("list_diagnostic_fields", list_diagnostics(Kind::field))
      .def("list_statistics", list_diagnostics(Kind::statistic))
      .def("get_coordinates", get_coordinates);
}

} // namespace barocline::python
