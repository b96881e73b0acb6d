#pragma once
// The kernel side of an ecosystem. docs/how-to/add-a-process.md has an example.
//
// A reaction model is a trivially copyable struct of parameters with these members:
//
//   static constexpr int tracer_count;  // omitted if it is known only at run time
//
//   template <class Value>
//   void compute_fluxes(const auto& tracers, const Environment<Value>& environment,
//                       auto& sink) const;
//
//   // Optional: the light attenuation coefficient in 1/m, from which `Environment::light` follows.
//   // It is evaluated once in each transport step.
//   template <class Value>
//   Value compute_attenuation(const auto& tracers, const Environment<Value>& environment) const;
//
// `Value` is float or double on a GPU, and a SIMD vector of cells on a CPU. The result for a cell
// must not depend on the other lanes, and the functions may be called several times in a step.
// `tracers[n]` is a concentration; it is never negative. All indices refer to the lists of the
// model's `EcosystemSpec`. Rates are per second (`EcosystemSpec::time_unit`), of either sign.
// `sink` has these members:
//
//   add_flux(from, to, rate)
//     Transfers `rate` from one tracer to another. Either one may be `external`.
//   add_reaction(rate, terms)
//     Changes each tracer of `terms` by its coefficient times `rate`. `terms` is a std::array of
//     `Term<Value>`, or any type with `size()` and `operator[]`.
//   add_surface_flux(tracer, flux), add_bottom_flux(tracer, flux)
//     A flux into the water, in tracer units times m/s. It is ignored in the other cells. The
//     `TracerSpec` must declare it.
//   set_sinking_speed(group, speed)
//     The speed through the cell's lower face, in m/s. A negative speed counts as 0.
//   set_auxiliary(index, value)
//     The next value of `Environment::auxiliary[index]`.
//   set_diagnostic(index, value), is_requested(index)
//     A diagnostic need only be set if it is requested.
//
// If a step would make a tracer negative, the fluxes and reactions that consume it are reduced. All
// others keep their rates.

#include <barocline/exec/exponential.hpp>
#include <barocline/models/ocean/biogeochemistry/ecosystem_spec.hpp>
#include <barocline/models/ocean/circulation/time_interpolant.hpp>

namespace barocline::ocean {

inline constexpr double seconds_per_day = 86400;
inline constexpr int max_reactive_tracer_count = 128;

/// The source or destination of a flux that is not a tracer of the ecosystem.
inline constexpr int external = -1;

/// A tracer's stoichiometric coefficient in a reaction: negative if a positive rate consumes it.
template <class Value> struct Term {
  int tracer;
  Value coefficient;
};

/// Binds the key biology.<ecosystem>.<name> to a member of `Model`, for `biology_of`.
template <class Model> struct Parameter {
  const char* name;
  double Model::* value; ///< must be >= 0; the member initialiser is the default
  const char *unit, *help;
};

/// The result of comparing two values.
template <class Value> using Mask = decltype(Value() < Value());

/// An array of values that is private to one cell, or to one SIMD vector of cells.
template <class Value> struct CellArray {
  Value* data;
  int stride;

  // NOLINTNEXTLINE(bugprone-implicit-widening-of-multiplication-result): 32 bits suffice
  BAROCLINE_INLINE Value& operator[](int index) const { return data[index * stride]; }
  BAROCLINE_INLINE CellArray get_subarray(int first) const { return {&(*this)[first], stride}; }
};

/// The physical environment of a cell. An input that `EcosystemSpec::forcing` omits is 0.
template <class Value> struct Environment {
  Value temperature;   ///< in degrees Celsius
  Value salinity;      ///< practical salinity
  Value surface_light; ///< shortwave irradiance at the sea surface, in W/m2; 0 below an ice shelf
  /// The irradiance at the cell centre, in W/m2; `surface_light` without `compute_attenuation`.
  Value light;
  Value wind;        ///< speed at 10 m, in m/s
  Value ice;         ///< sea ice area fraction
  Value depth;       ///< of the cell centre below the top of the column, in m
  Value thickness;   ///< of the cell, in m
  Value level;       ///< the index of the mesh level, from 0
  Value time, dt;    ///< since the start of the run, and the step (0 outside one), in s
  Value time_of_day; ///< in s since midnight of the run's calendar
  /// Whether the cell touches the atmosphere, or the sea floor. `if (any(is_surface))` skips work.
  Mask<Value> is_surface, is_bottom;
  CellArray<Value> inputs;    ///< the fields of `EcosystemSpec::inputs`
  CellArray<Value> auxiliary; ///< the fields of `EcosystemSpec::auxiliary_fields`
  CellArray<Value> scratch;   ///< `EcosystemSpec::scratch_count` undefined values
  /// Null outside a step. `atomic_min` with a key of `EcosystemSpec::fault_messages` stops the run.
  std::uint64_t* fault;
};

} // namespace barocline::ocean
