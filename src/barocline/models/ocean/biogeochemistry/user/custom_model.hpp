#pragma once

#include <barocline/exec/atomic.hpp>
#include <barocline/models/ocean/biogeochemistry/user/interpreter.hpp>
#include <barocline/models/ocean/biogeochemistry/user/variables.hpp>

namespace barocline::ocean {

/// A term of a reaction. Its coefficient is `constant`, unless `source` is a register.
template <class Real> struct alignas(16) ProgramTerm {
  int tracer, source;
  Real constant;
};

/// The tracers and variables that some sections read.
struct ProgramInputs {
  int first_tracer = 0, end_tracer = 0;
  unsigned variables = 0; ///< one bit for each `Variable`
};

/// The sections and registers of a program.
struct ProgramLayout {
  static constexpr int first_tracer_register = zero_register + 1;
  /// The indices of `sections`. The first three are those of the fluxes, by `DiagnosticLocation`.
  enum SectionIndex : std::uint8_t { volume, surface, bottom, diagnostics, section_count };

  std::array<int, variable_count> variable_registers{};
  ProgramInputs inputs, attenuation_inputs;
  std::array<Section, section_count> sections;
  Section attenuation;
  int diagnostic_count = 0;
};

/// The reaction model that interprets the program of a custom ecosystem.
template <class Real> struct CustomModel {
  ProgramLayout layout;
  const Instruction<Real>* instructions;
  const ProgramTerm<Real>* terms;

  template <class Value>
  BAROCLINE_INLINE Value compute_attenuation(const auto& tracers,
                                             const Environment<Value>& environment) const {
    Value attenuation(0);
    store_inputs(layout.attenuation_inputs, tracers, environment);
    run_section(instructions, layout.attenuation, environment.scratch,
                [&](const Instruction<Real>& instruction, const Value& value) BAROCLINE_LAMBDA {
                  attenuation = check_finite(instruction, value, environment.fault);
                });
    return attenuation;
  }

  template <class Value>
  BAROCLINE_INLINE void compute_fluxes(const auto& tracers, const Environment<Value>& environment,
                                       auto& sink) const {
    using exec::any;
    store_inputs(layout.inputs, tracers, environment);
    BAROCLINE_NO_UNROLL
    for (int index = 0; index < ProgramLayout::section_count; ++index) {
      const Section section = layout.sections[index];
      if (section.first == section.end ||
          (index == ProgramLayout::surface && !any(environment.is_surface)) ||
          (index == ProgramLayout::bottom && !any(environment.is_bottom)) ||
          (index == ProgramLayout::diagnostics && !requests_diagnostics(sink)))
        continue;
      run_section(instructions, section, environment.scratch,
                  [&](const Instruction<Real>& instruction, const Value& value)
                      BAROCLINE_LAMBDA { perform_action(instruction, value, environment, sink); });
    }
  }

private:
  template <class Value> struct TermList {
    const ProgramTerm<Real>* terms;
    int count;
    CellArray<Value> registers;

    BAROCLINE_INLINE int size() const { return count; }
    BAROCLINE_INLINE Term<Value> operator[](int index) const {
      const ProgramTerm<Real>& term = terms[index];
      return {term.tracer,
              term.source != no_register ? registers[term.source] : Value(term.constant)};
    }
  };

  template <class Value>
  BAROCLINE_INLINE void store_inputs(const ProgramInputs& inputs, const auto& tracers,
                                     const Environment<Value>& environment) const {
    using exec::select;
    environment.scratch[zero_register] = Value(0);
    for (int index = inputs.first_tracer; index < inputs.end_tracer; ++index)
      environment.scratch[ProgramLayout::first_tracer_register + index] = tracers[index];
    const unsigned variables = inputs.variables;
    if (variables == 0) return;
    const auto store = [&](Variable variable, const Value& value) BAROCLINE_LAMBDA {
      if (const auto index = static_cast<unsigned>(variable); (variables >> index & 1U) != 0)
        environment.scratch[layout.variable_registers[index]] = value;
    };
    store(Variable::temperature, environment.temperature);
    store(Variable::salinity, environment.salinity);
    store(Variable::light, environment.light);
    store(Variable::wind, environment.wind);
    store(Variable::ice, environment.ice);
    store(Variable::surface_light, environment.surface_light);
    store(Variable::depth, environment.depth);
    store(Variable::thickness, environment.thickness);
    store(Variable::time, environment.time);
    store(Variable::time_of_day, environment.time_of_day);
    store(Variable::is_surface, select(environment.is_surface, Value(1), Value(0)));
    store(Variable::is_bottom, select(environment.is_bottom, Value(1), Value(0)));
  }

  BAROCLINE_INLINE bool requests_diagnostics(const auto& sink) const {
    for (int index = 0; index < layout.diagnostic_count; ++index)
      if (sink.is_requested(index)) return true;
    return false;
  }

  template <class Value>
  BAROCLINE_INLINE void perform_action(const Instruction<Real>& instruction, const Value& result,
                                       const Environment<Value>& environment, auto& sink) const {
    const CellArray<Value> registers = environment.scratch;
    const Action action = instruction.action;
    const int first = instruction.first, second = instruction.second;
    if (action == Action::flux) [[likely]]
      return sink.add_flux(first, second, check_finite(instruction, result, environment.fault));
    if (action == Action::diagnostic) return sink.set_diagnostic(first, result);
    const Value value = check_finite(instruction, result, environment.fault);
    if (action == Action::reaction)
      sink.add_reaction(value, TermList<Value>{terms + first, second, registers});
    else if (action == Action::surface_flux) sink.add_surface_flux(first, value);
    else if (action == Action::bottom_flux) sink.add_bottom_flux(first, value);
    else if (action == Action::sinking_speed) sink.set_sinking_speed(first, value);
    else registers[first] = value;
  }

  /// Reports a value that is not finite by the index of its instruction. It then returns 0 in its
  /// place, so that no other expression is reported as a consequence.
  template <class Value>
  BAROCLINE_INLINE Value check_finite(const Instruction<Real>& instruction, const Value& value,
                                      std::uint64_t* fault) const {
    using exec::abs, exec::any, exec::select;
    constexpr Real largest = std::numeric_limits<Real>::max();
    const Mask<Value> is_finite = abs(value) <= Value(largest);
    if (!any(!is_finite) || fault == nullptr) [[likely]]
      return value;
    exec::atomic_min(fault, &instruction - instructions);
    return select(is_finite, value, Value(0));
  }
};

} // namespace barocline::ocean
