#include <barocline/models/shell/rayleigh/input_files.hpp>

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/shell/config.hpp>
#include <barocline/models/shell/rayleigh/spectral_files.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::shell::rayleigh {
namespace {

using OptionalText = io::Setting<std::optional<std::string>>;

/// `rayleigh.fields.<name>.*`
struct FieldFiles {
  std::string name;
  OptionalText checkpoint_suffix, initial, perturbation, inner, outer;
  io::Setting<double> scale;
};

struct InputParameters {
  OptionalText checkpoint;
  io::Setting<std::vector<double>> radii;
  GridKind grid_kind;
  std::vector<FieldFiles> fields;
};

io::ParameterGroup<FieldFiles> make_field_file_group() {
  using Group = FieldFiles;
  const auto declare_file = [](const char* name, const std::string& purpose) {
    return io::Key{.name = name,
                   .type = io::Type::path,
                   .help = "Generic input file of Rayleigh that " + purpose + '.'};
  };
  const auto declare_wall_file = [&](const char* wall) {
    return declare_file(wall, fmt::format("replaces the field's prescribed value or gradient at "
                                          "the {} wall",
                                          wall));
  };
  return {{&Group::name, io::member_name},
          {&Group::checkpoint_suffix,
           {.name = "checkpoint",
            .help = "File of rayleigh.checkpoint, such as T or Xa01, that replaces the field's "
                    "initial condition. The field is thermal, poloidal_flow, toroidal_flow, "
                    "poloidal_field, toroidal_field or a scalar."}},
          {&Group::scale,
           {.name = "scale",
            .fallback = "1",
            .help = "Factor of the field in rayleigh.checkpoint, apart from its spherical mean."}},
          {&Group::initial, declare_file("initial", "replaces the field's initial condition")},
          {&Group::perturbation,
           declare_file("perturbation", "is added to the field's initial condition")},
          {&Group::inner, declare_wall_file("inner")},
          {&Group::outer, declare_wall_file("outer")}};
}

io::ParameterGroup<InputParameters> make_input_group() {
  using Group = InputParameters;
  return {{&Group::checkpoint,
           {.name = "rayleigh.checkpoint",
            .type = io::Type::path,
            .help = "File grid_etc of a checkpoint of Rayleigh, at any resolution. The run starts "
                    "at its time, with the fields that rayleigh.fields selects."}},
          {&Group::radii,
           {.name = "rayleigh.input_radii",
            .range = io::positive,
            .help = "Descending radii of the grid of Rayleigh for which the generic input files "
                    "in rayleigh.fields were written. The converter sets this key."}},
          {&Group::grid_kind,
           {.name = "rayleigh.input_grid",
            .fallback = "chebyshev",
            .choices = {"chebyshev", "finite-difference"},
            .help = "Whether the generic input files hold Chebyshev coefficients, or the values at "
                    "rayleigh.input_radii."}},
          {&Group::fields, make_field_file_group(), "rayleigh.fields"}};
}

void require_same_shell(const io::KeyOrigin& key, const RadialGrid& grid, const Config& config) {
  const double inner = config.reference_state.inner_radius,
               outer = config.reference_state.outer_radius;
  const std::vector<double>& radii = grid.get_radii();
  if (std::abs(radii.back() - inner) + std::abs(radii.front() - outer) > 1e-6 * outer)
    key.reject(fmt::format("expected a shell from r = {} to {}, got one from {} to {}", inner,
                           outer, radii.back(), radii.front()));
}

/// A potential of a vector has no spherical mean, but Rayleigh stores numbers there.
HarmonicField omit_degree_0(HarmonicField field) {
  return [field = std::move(field)](int degree, std::span<const double> radii) {
    return degree == 0 ? std::vector<std::complex<double>>() : field(degree, radii);
  };
}

class InputFileOpener {
public:
  InputFileOpener(const InputParameters& parameters, const Config& config)
      : parameters_(parameters), config_(config) {
    if (!parameters.checkpoint.value) return;
    checkpoint_.emplace(*parameters.checkpoint.value);
    require_same_shell(parameters.checkpoint, checkpoint_->get_header().grid, config);
    inputs.start_time = checkpoint_->get_header().time;
  }

  void open_files(const FieldFiles& files, const Unknown& unknown) {
    const auto insert_field = [&](std::map<std::string, HarmonicField>& fields,
                                  const HarmonicField& field) {
      fields[files.name] = unknown.is_scalar() ? field : omit_degree_0(field);
    };
    const OptionalText& suffix = files.checkpoint_suffix;
    suffix.require_default_unless(checkpoint_.has_value(), "without rayleigh.checkpoint");
    files.scale.require_default_unless(!suffix.is_default, "without " + suffix.key);
    files.initial.require_default_unless(suffix.is_default, "with " + suffix.key);
    if (suffix.value && checkpoint_) {
      insert_field(inputs.initial, checkpoint_->open_field(*suffix.value, *files.scale));
      restarted_names_.push_back(files.name);
    }
    if (files.initial.value) insert_field(inputs.initial, open_generic(*files.initial.value));
    if (files.perturbation.value)
      insert_field(inputs.perturbations, open_generic(*files.perturbation.value));
    for (const bool is_outer : {false, true}) {
      const OptionalText& path = is_outer ? files.outer : files.inner;
      if (!path.value) continue;
      path.require_default_unless(
          unknown.is_scalar() || (unknown.kind == UnknownKind::poloidal_field &&
                                  *config_.get_wall(is_outer).magnetic == MagneticCondition::fixed),
          "unless the field is prescribed at that wall");
      const HarmonicField field = open_generic(*path.value);
      // Every rank reads all degrees here, so that all report an invalid number.
      for (int degree = 0; degree <= config_.sphere.degree; ++degree) field(degree, {});
      insert_field(inputs.walls[is_outer ? 1 : 0], field);
    }
  }

  void append_summary(std::vector<std::string>& notes) const {
    if (!checkpoint_) return;
    if (restarted_names_.empty())
      parameters_.checkpoint.reject("expected a key rayleigh.fields.<name>.checkpoint, got none");
    const CheckpointHeader& header = checkpoint_->get_header();
    notes.push_back(fmt::format("continues {} (n_r = {}, l_max = {}) from time {:g}, in place of "
                                "the initial keys of {}",
                                parameters_.checkpoint->value_or(""), header.grid.count_radii(),
                                header.max_degree, header.time, fmt::join(restarted_names_, ", ")));
  }

  HarmonicInputs inputs;

private:
  HarmonicField open_generic(const std::string& path) const {
    const RadialGrid grid(*parameters_.radii, parameters_.grid_kind, parameters_.radii.key);
    require_same_shell(parameters_.radii, grid, config_);
    return open_generic_input(path, grid);
  }

  const InputParameters& parameters_;
  const Config& config_;
  std::optional<CheckpointFields> checkpoint_;
  std::vector<std::string> restarted_names_;
};

} // namespace

io::Schema make_input_schema() { return make_input_group().make_schema(); }

HarmonicInputs open_input_files(const io::Case& settings, const Config& config,
                                std::vector<std::string>& notes) {
  const InputParameters parameters = make_input_group().parse_config(settings);
  InputFileOpener opener(parameters, config);
  for (const FieldFiles& files : parameters.fields) {
    const auto unknown = std::ranges::find(config.unknowns, files.name, &Unknown::name);
    if (unknown != config.unknowns.end()) opener.open_files(files, *unknown);
    else if (files.name == "poloidal_field" || files.name == "toroidal_field")
      notes.push_back("without effect, as physics.magnetism is false: rayleigh.fields." +
                      files.name);
    else
      settings.reject("rayleigh.fields." + files.name,
                      "expected thermal, a potential of the flow or the field, or the name of a "
                      "scalar, got " +
                          files.name);
  }
  opener.append_summary(notes);
  return std::move(opener.inputs);
}

} // namespace barocline::shell::rayleigh
