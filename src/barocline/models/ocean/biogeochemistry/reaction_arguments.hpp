#pragma once
// The arguments of the kernel `React`, which do not depend on the type of the reaction model.

#include <barocline/models/ocean/biogeochemistry/reaction_model.hpp>
#include <barocline/models/ocean/mesh/column_segment.hpp>
#include <barocline/models/ocean/tracer_state.hpp>

#include <array>

namespace barocline::ocean {

inline constexpr int max_ecosystem_input_count = 32, max_ecosystem_diagnostic_count = 128;

/// A list of fixed capacity, which a kernel can receive by value.
template <class T, int capacity> struct BoundedList {
  int count = 0;
  std::array<T, capacity> items{};

  BAROCLINE_INLINE const T& operator[](int index) const { return items[index]; }
  void append_item(const T& item) { items.at(count++) = item; }
};

/// The indices of the working values of a cell, its rows. The first are the rates of the tracers,
/// which the surface and bottom fluxes follow.
struct RowLayout {
  static constexpr int no_row = -1;
  using RowByTracer = std::array<int, max_reactive_tracer_count>;

  int tracer_count;
  int first_speed, first_input, first_auxiliary, first_next_auxiliary, first_scratch;
  int first_forcing; ///< by `ForcingField`
  int first_diagnostic;
  int unused_row;      ///< receives the diagnostics that are not requested
  int first_predictor; ///< the rates and fluxes of Heun's first stage
  int row_count;
  RowByTracer surface_rows, bottom_rows;
  RowByTracer value_rows; ///< of the tracers that have a `TracerFlux`
  std::array<int, max_ecosystem_diagnostic_count> diagnostic_rows;

  BAROCLINE_INLINE int count_auxiliary_fields() const {
    return first_next_auxiliary - first_auxiliary;
  }
};

/// A tracer that has a surface flux, a bottom flux or a sinking speed.
struct TracerFlux {
  int tracer;     ///< in the ecosystem
  int row;        ///< of the flux or the speed
  int value_row;  ///< of its concentration at the start of the step
  int budget_row; ///< -1 for a sinking tracer that the floor retains
};
using TracerFluxes = BoundedList<TracerFlux, max_reactive_tracer_count>;

enum class ReactionMode : std::uint8_t {
  euler,      ///< one limited forward-Euler step
  heun,       ///< the mean of two limited Euler stages
  increments, ///< writes an unlimited Euler step to `increments`, and leaves the tracers unchanged
  diagnostics ///< writes only the diagnostics
};

template <class Real> struct ReactionArguments {
  struct Input {
    TimeInterpolant<Real> field;
    int row;
    bool is_2d;
  };
  struct Diagnostic {
    Real* values; ///< for each cell, or for each column if it is a 2-D field
    DiagnosticLocation location;
  };

  exec::RaggedColumns ragged_grid;
  const ColumnSegment* columns;
  const Real *volume, *area; ///< of each cell in m3, and of each column in m2
  TracerState<Real> state;
  Tracers<Real> auxiliary, increments;
  ReactionMode mode;
  Real time, time_of_day, dt; ///< in s
  Real step;                  ///< `dt` in the time unit of the model's rates

  /// The fields of `EcosystemSpec::forcing`, and then those of `EcosystemSpec::inputs`.
  BoundedList<Input, forcing_field_count + max_ecosystem_input_count> inputs;
  unsigned forcing_fields; ///< a bit for each `ForcingField` among them

  /// The light in each cell relative to the surface, which the first of several substeps stores and
  /// the others reuse. Null if there is only one.
  Real* transmission;
  bool reuses_transmission;

  RowLayout layout;
  std::array<unsigned, max_reactive_tracer_count> state_offsets; ///< in a chunk, in bytes
  std::array<int, max_reactive_tracer_count> budget_rows;        ///< of the term `biology`
  TracerFluxes surface_fluxes, bottom_fluxes, sinking_tracers;
  double* budget_terms;
  int budget_row_length;

  /// In the order of their rows. Each value is multiplied by `diagnostic_weight`.
  BoundedList<Diagnostic, max_ecosystem_diagnostic_count> diagnostics;
  Real diagnostic_weight;
  bool accumulates_diagnostics; ///< whether they are added to the stored values

  std::uint64_t* fault; ///< for `Environment::fault`

  BAROCLINE_INLINE double* get_budget_term(int budget_row, int column) const {
    return budget_terms + column + std::int64_t{budget_row} * budget_row_length;
  }
};

} // namespace barocline::ocean
