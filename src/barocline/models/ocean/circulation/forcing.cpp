#include <barocline/models/ocean/circulation/forcing.hpp>

#include <barocline/core/file_glob.hpp>
#include <barocline/core/text.hpp>
#include <barocline/models/ocean/circulation/record_times.hpp>
#include <barocline/models/ocean/circulation/wind_from_stress.hpp>
#include <barocline/models/ocean/inputs/open_boundary_detection.hpp>
#include <barocline/models/ocean/mesh/roms.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean {
namespace {

enum class ForcingGroup : std::uint8_t {
  horizontal_flow,
  vertical_flow,
  thickness,
  surface_height,
  diffusivity,
  biology
};

/// A field that can be found in `forcing.files`.
struct ForcingVariable {
  io::FieldInput ForcingConfig::* key;
  std::unique_ptr<const MeshInput> Forcing::* input;
  ForcingGroup group;
  const char* variable_names; ///< separated by spaces, in order of precedence
  Placement placement;
  const char* transport_name = nullptr; ///< NEMO's effective transport, which advects its tracers

  bool is_circulation() const { return group < ForcingGroup::diffusivity; }
};

constexpr std::array<ForcingVariable, 13> forcing_fields{{
    {&ForcingConfig::u,
     &Forcing::u,
     ForcingGroup::horizontal_flow,
     "vozocrtx uoce uo un",
     {Point::u, true},
     "uocetr_eff"},
    {&ForcingConfig::v,
     &Forcing::v,
     ForcingGroup::horizontal_flow,
     "vomecrty voce vo vn",
     {Point::v, true},
     "vocetr_eff"},
    {&ForcingConfig::w,
     &Forcing::w,
     ForcingGroup::vertical_flow,
     "vovecrtz woce wo wn",
     {.is_top_face = true},
     "wocetr_eff"},
    {&ForcingConfig::e3t, &Forcing::e3t, ForcingGroup::thickness, "e3t thkcello vovvle3t", {}},
    {&ForcingConfig::e3u, &Forcing::e3u, ForcingGroup::thickness, "e3u", {Point::u}},
    {&ForcingConfig::e3v, &Forcing::e3v, ForcingGroup::thickness, "e3v", {Point::v}},
    {&ForcingConfig::ssh,
     &Forcing::ssh,
     ForcingGroup::surface_height,
     "sossheig ssh zos sshn",
     {.is_2d = true}},
    {&ForcingConfig::diffusivity,
     &Forcing::diffusivity,
     ForcingGroup::diffusivity,
     "votkeavt avt difvho",
     {.is_top_face = true}},
    {&ForcingConfig::temperature,
     &Forcing::temperature,
     ForcingGroup::biology,
     "votemper toce thetao",
     {}},
    {&ForcingConfig::light,
     &Forcing::light,
     ForcingGroup::biology,
     "soshfldo qsr rsntds",
     {.is_2d = true}},
    {&ForcingConfig::salinity, &Forcing::salinity, ForcingGroup::biology, "vosaline soce so", {}},
    {&ForcingConfig::wind,
     &Forcing::wind,
     ForcingGroup::biology,
     "sowindsp wspd windsp sfcWind",
     {.is_2d = true}},
    {&ForcingConfig::ice,
     &Forcing::ice,
     ForcingGroup::biology,
     "soicecov ice_cover siconc",
     {.is_2d = true}},
}};

/// Returns the member of `ecosystem.forcing` that `key` sets, if any.
std::optional<ForcingField> find_ecosystem_field(const EcosystemSpec& ecosystem,
                                                 const io::FieldInput& key) {
  for (const ForcingField field : ecosystem.forcing)
    if (key.key == fmt::format("forcing.{}", forcing_field_names.at(std::to_underlying(field))))
      return field;
  return {};
}

std::optional<double> find_ecosystem_default(const EcosystemSpec& ecosystem,
                                             const io::FieldInput& key) {
  return find_ecosystem_field(ecosystem, key).and_then([&](ForcingField field) {
    return ecosystem.find_forcing_default(field);
  });
}

using RecordsByField = std::array<std::vector<io::Record>, forcing_fields.size()>;

/// False for a depth subset of a rectilinear grid, whose cells the surface height would stretch too
/// much.
bool has_full_depth_columns(const Mesh& mesh) {
  return mesh.format != MeshFormat::rectilinear ||
         (mesh.top_depth == 0 && mesh.get_summary().wet_level_count < mesh.nz);
}

/// Whether `field` is taken from the files of a mesh of this format.
bool is_applicable(const ForcingVariable& field, const Mesh& mesh) {
  if (field.group == ForcingGroup::thickness)
    return mesh.format != MeshFormat::rectilinear && mesh.format != MeshFormat::roms;
  return field.group != ForcingGroup::surface_height || has_full_depth_columns(mesh);
}

RecordsByField find_forcing_records(const io::Case& settings, const ForcingConfig& config,
                                    const Mesh& mesh, const EcosystemSpec& ecosystem) {
  const auto is_used = [&](const ForcingVariable& field) {
    return field.group != ForcingGroup::biology ||
           find_ecosystem_field(ecosystem, config.*field.key);
  };
  const bool has_files = !config.files.is_default;
  const VariableNames format_names(mesh.format, find_key_files(config.files));
  const auto list_names = [&](const ForcingVariable& field) {
    std::vector<std::string> names = format_names.list_names((config.*field.key).key);
    for (const std::string& name : io::split(field.variable_names, " "))
      if (!std::ranges::contains(names, name)) names.push_back(name);
    return names;
  };
  const auto is_searched = [&](const ForcingVariable& field) {
    return has_files && (config.*field.key).is_default && is_applicable(field, mesh) &&
           is_used(field) && (field.group != ForcingGroup::thickness || config.ssh.is_default);
  };
  std::vector<std::string> names;
  for (const ForcingVariable& field : forcing_fields) {
    (config.*field.key)
        .require_default_unless(is_used(field), ecosystem.tracers.empty()
                                                    ? "without biology.model"
                                                    : "on an ecosystem that does not read it");
    if (!is_searched(field)) continue;
    names.append_range(list_names(field));
    if (field.transport_name != nullptr && config.prefers_transports)
      names.emplace_back(field.transport_name);
  }
  const io::Dataset dataset =
      has_files ? MeshInput::open_dataset(settings, config.files.key, config.files, names, false)
                : io::Dataset();

  const auto find_transport = [&](const ForcingVariable& field) {
    return field.transport_name != nullptr ? dataset.find_records({field.transport_name})
                                           : std::vector<io::Record>{};
  };
  // A mean transport along one axis does not balance an instantaneous velocity along the other.
  const bool has_transports =
      !find_transport(forcing_fields[0]).empty() && !find_transport(forcing_fields[1]).empty();

  if (!has_full_depth_columns(mesh) && config.ssh.is_default &&
      format_names.find_field(format_names.list_names(config.ssh.key)))
    mesh.add_note(
        "the sea surface height is ignored, because the files have only part of the water column");

  RecordsByField all_records;
  for (std::size_t index = 0; index < all_records.size(); ++index) {
    const ForcingVariable& field = forcing_fields.at(index);
    const io::FieldInput& key = config.*field.key;
    const std::vector<std::string> variable_names = list_names(field);
    std::vector<io::Record>& records = all_records.at(index);
    if (has_transports) records = find_transport(field);
    if (records.empty())
      records = is_searched(field) ? dataset.find_records(variable_names)
                                   : MeshInput::find_key_records(settings, key.key);
    if (field.key == &ForcingConfig::wind && config.has_wind_stress()) {
      if (!is_used(field))
        config.stress_x.reject_value("no value without an ecosystem that reads the wind");
      records = derive_wind_records(settings, config);
    }
    if (mesh.format == MeshFormat::roms) normalise_roms_times(records);
    const bool is_required = (field.group == ForcingGroup::horizontal_flow && has_files) ||
                             (field.group == ForcingGroup::biology && is_used(field) &&
                              !find_ecosystem_default(ecosystem, key));
    if (is_required && records.empty() && key.is_default)
      key.reject(fmt::format("expected one of {} in forcing.files, got none; set this key to {{ "
                             "file, variable }} or to an expression",
                             fmt::join(variable_names, ", ")));
  }
  return all_records;
}

/// Sets `flow_timeline`, and checks that all circulation fields can be read at its times.
void align_record_times(const io::Case& settings, const ForcingConfig& config, Forcing& forcing) {
  const MeshInput* reference = nullptr; // the first circulation field that is read from files
  const MeshInput* previous = nullptr;  // the last time-dependent circulation field
  for (const ForcingVariable& field : forcing_fields) {
    std::unique_ptr<const MeshInput>& input = forcing.*field.input;
    if (!input) continue;
    const std::size_t record_count = input->get_records().size();
    if (reference == nullptr && field.is_circulation() && record_count > 0) reference = input.get();
    const bool is_varying_circulation =
        field.is_circulation() && !input->get_timeline().is_steady();
    if (is_varying_circulation && previous != nullptr) {
      if (previous->get_records().empty() != (record_count == 0))
        settings.reject((record_count == 0 ? *input : *previous).get_key(),
                        "expected a steady field, since another circulation field has records in "
                        "files, got a function of t");
      if (record_count == 0 && !has_same_times(*previous, *input))
        settings.reject(input->get_key(),
                        fmt::format("expected the record times of {}, got different times",
                                    previous->get_key()));
    }
    // A single record in the same files as a series is treated as incomplete, not as steady.
    if (reference != nullptr &&
        (field.is_circulation() ? record_count > 0
                                : record_count == 1 && (config.*field.key).is_default))
      check_matching_records(settings, forcing.time_reference, *reference, *input);
    if (!is_varying_circulation) continue;
    if (record_count == 0 || has_same_times(*reference, *input)) {
      forcing.flow_timeline = input->get_timeline();
    } else if (!forcing.uses_next_record) {
      auto interpolated = std::make_unique<MeshInput>(*input);
      interpolated->enable_interpolation();
      input = std::move(interpolated);
    }
    previous = input.get();
  }
}

std::string describe_file_inputs(const Forcing& forcing) {
  std::vector<std::string> descriptions;
  for (const ForcingVariable& field : forcing_fields) {
    const std::unique_ptr<const MeshInput>& input = forcing.*field.input;
    if (!input || input->get_records().empty()) continue;
    const std::vector<io::Record>& records = input->get_records();
    descriptions.push_back(fmt::format("{} from {} record{} of {}",
                                       io::split(input->get_key(), ".").back(), records.size(),
                                       records.size() == 1 ? "" : "s", records.front().data.name));
  }
  return fmt::format("{}", fmt::join(descriptions, "; "));
}

} // namespace

Forcing::Forcing(const io::Case& settings, const Config& config, const EcosystemSpec& ecosystem,
                 Mesh& mesh)
    : is_corrected(config.forcing.is_corrected),
      uses_next_record(config.forcing.interpolation == TimeInterpolation::next),
      missing_value_policy(config.forcing.missing_value_policy) {
  const ForcingConfig& keys = config.forcing;
  RecordsByField records = find_forcing_records(settings, keys, mesh, ecosystem);
  time_reference = find_time_reference(config.time, keys.interpolation, records);
  const SeriesOptions series_options{time_reference, keys.repeats};
  for (std::size_t index = 0; index < records.size(); ++index) {
    const ForcingVariable& field = forcing_fields.at(index);
    if (field.group == ForcingGroup::surface_height && e3t) continue;
    const io::FieldInput& key = keys.*field.key;
    Placement placement = field.placement;
    placement.skipped_columns = keys.skipped_columns;
    const bool is_derived = &key == &keys.wind && keys.has_wind_stress();
    const auto* source = std::get_if<io::FileVariable>(
        settings.find_value(is_derived ? keys.stress_x.key : key.key));
    std::unique_ptr<const MeshInput>& input = this->*field.input;
    if (!records.at(index).empty())
      input = std::make_unique<MeshInput>(settings, key.key, mesh, placement,
                                          std::move(records.at(index)), series_options,
                                          source != nullptr && io::has_name_list(source->file));
    else if (!key.is_default)
      input = std::make_unique<MeshInput>(settings, key.key, mesh, placement, series_options);
    if (const auto fallback = find_ecosystem_default(ecosystem, key); fallback && !input) {
      input = std::make_unique<MeshInput>(settings, key.key, mesh, placement,
                                          fmt::format("{}", *fallback));
      notes.push_back(fmt::format("the input has no {}; using {}", key.key, *fallback));
    }
    if (field.is_circulation() && input && input->is_zero()) input.reset();
  }
  align_record_times(settings, keys, *this);
  if (mesh.format == MeshFormat::nemo && config.mesh.open_mask.is_default && is_corrected &&
      config.mesh.rim == BoundaryDetection::automatic)
    detect_open_boundaries(mesh, {u.get(), v.get()});

  if (const std::string note = describe_file_inputs(*this); !note.empty()) notes.push_back(note);
  if (keys.files.is_default && !has_flow() && mesh.format > MeshFormat::nemo)
    notes.emplace_back("forcing.files is not set, so the water is at rest");
  if (w && is_corrected)
    notes.emplace_back("w is diagnosed from continuity; the input w is used only in open columns "
                       "and for w_correction");
  if (!diffusivity) {
    diffusivity = std::make_unique<MeshInput>(settings, keys.diffusivity.key, mesh, Placement{},
                                              std::string("1e-5"));
    notes.emplace_back("the input has no vertical diffusivity; using 1e-5 m2/s");
  }
  if (!keys.damping.is_default)
    damping =
        std::make_unique<MeshInput>(settings, keys.damping.key, mesh, Placement{.is_2d = true});
  if (keys.mixed_layer_depth.is_default) return;
  if (!diffusivity->get_timeline().is_steady())
    keys.diffusivity.reject(
        "expected a steady background with forcing.mixed_layer_depth, got a time series");
  mixed_layer_depth = std::make_unique<MeshInput>(
      settings, keys.mixed_layer_depth.key, mesh,
      Placement{.is_2d = true, .skipped_columns = keys.skipped_columns}, series_options);
}

} // namespace barocline::ocean
