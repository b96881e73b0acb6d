#pragma once
// The instruction set of the interpreter that evaluates the expressions of a custom ecosystem.

#include <cstdint>

namespace barocline::ocean {

/// An operation on the operands a and b. A function of one argument ignores b.
enum class Opcode : std::uint8_t {
  load, ///< a
  add,
  multiply,
  divide, ///< a / b, but 0 wherever a is 0
  minimum,
  maximum,
  sqrt,
  exp,
  // The remaining operations are less frequent, and are not inlined.
  mask, ///< a where b is not 0, and 0 elsewhere, even if a is not finite
  less,
  less_equal,
  equal,
  power,
  log,
  abs,
  oxygen_saturation,
  schmidt_oxygen,
  schmidt_co2,
  piston_velocity, ///< in m/d
  // These are not vectorised.
  floor,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan2,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf
};

/// What an instruction does with its result, given its fields `first` and `second`.
enum class Action : std::uint8_t {
  none,
  flux,          ///< from the tracer `first` to the tracer `second`
  reaction,      ///< with `second` terms, from the term `first`
  surface_flux,  ///< of the tracer `first`
  bottom_flux,   ///< of the tracer `first`
  sinking_speed, ///< of the group `first`
  diagnostic,    ///< with the index `first`
  store          ///< in the register `first`
};

inline constexpr std::int16_t no_register = -1;

/// Applies `opcode` to the operands a = a_scale * (register a) + a_offset and b, likewise. The
/// constants absorb most operations of a rate law, so there are few instructions to dispatch.
template <class Real> struct alignas(16) Instruction {
  Real a_scale, a_offset, b_scale, b_offset;
  std::int16_t a, b;        ///< `no_register` selects the result of the previous instruction
  std::int16_t destination; ///< may be `no_register`
  Opcode opcode;
  Action action;
  std::int16_t first, second;
};

/// The register that holds 0, from which a constant operand is formed.
inline constexpr int zero_register = 0;

/// The half-open index range of a sequence of instructions.
struct Section {
  int first = 0, end = 0;
};

} // namespace barocline::ocean
