#pragma once
// An accumulator machine with a register file. Each instruction processes one value: a cell on a
// GPU, or a SIMD vector of cells on a CPU.

#include <barocline/exec/math.hpp>
#include <barocline/exec/no_inline.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/gas_properties.hpp>
#include <barocline/models/ocean/biogeochemistry/reaction_model.hpp>
#include <barocline/models/ocean/biogeochemistry/user/instruction.hpp>

namespace barocline::ocean {

template <std::floating_point Real>
BAROCLINE_INLINE Real apply_scalar_function(Opcode opcode, Real a, Real b) {
  switch (opcode) {
  case Opcode::floor: return std::floor(a);
  case Opcode::sin: return std::sin(a);
  case Opcode::cos: return std::cos(a);
  case Opcode::tan: return std::tan(a);
  case Opcode::asin: return std::asin(a);
  case Opcode::acos: return std::acos(a);
  case Opcode::atan2: return std::atan2(a, b);
  case Opcode::sinh: return std::sinh(a);
  case Opcode::cosh: return std::cosh(a);
  case Opcode::tanh: return std::tanh(a);
  case Opcode::asinh: return std::asinh(a);
  case Opcode::acosh: return std::acosh(a);
  case Opcode::atanh: return std::atanh(a);
  default: return std::erf(a);
  }
}

template <class Value> BAROCLINE_NO_INLINE Value apply_function(Opcode opcode, Value a, Value b) {
  using exec::abs, exec::select;
  using Real = exec::ScalarType<Value>;
  const Value zero(0), one(1);
  switch (opcode) {
  case Opcode::mask: return select(b == zero, zero, a);
  case Opcode::less: return select(a < b, one, zero);
  case Opcode::less_equal: return select(a <= b, one, zero);
  case Opcode::equal: return select(a == b, one, zero);
  case Opcode::power: return exec::pow(a, b);
  case Opcode::log: return exec::log(a);
  case Opcode::abs: return abs(a);
  case Opcode::oxygen_saturation: return bfm::compute_oxygen_saturation(a, b);
  case Opcode::schmidt_oxygen: return bfm::compute_oxygen_schmidt_number(a);
  case Opcode::schmidt_co2: return bfm::compute_co2_schmidt_number(a);
  case Opcode::piston_velocity: return bfm::compute_transfer_velocity(a, b);
  default:
    if constexpr (std::floating_point<Value>) return apply_scalar_function(opcode, a, b);
    else {
      std::array<Real, Value::width> a_lanes, b_lanes;
      a.store(a_lanes.data());
      b.store(b_lanes.data());
      BAROCLINE_NO_UNROLL
      for (int lane = 0; lane < Value::width; ++lane)
        a_lanes[lane] = apply_scalar_function(opcode, a_lanes[lane], b_lanes[lane]);
      return Value::load(a_lanes.data());
    }
  }
}

template <class Value>
BAROCLINE_INLINE Value apply_opcode(Opcode opcode, const Value& a, const Value& b) {
  using exec::max, exec::min, exec::select, exec::sqrt;
  if (opcode == Opcode::multiply) [[likely]]
    return a * b;
  if (opcode == Opcode::load) return a;
  switch (opcode) {
  case Opcode::add: return a + b;
  case Opcode::divide: return a / select(a == Value(0), Value(1), b);
  case Opcode::minimum: return min(a, b);
  case Opcode::maximum: return max(a, b);
  case Opcode::sqrt: return sqrt(a);
  case Opcode::exp: return exec::fast_exp(a);
  default: {
    // Without this copy, GCC would keep the result of every opcode in memory.
    const Value result = apply_function(opcode, a, b);
    return Value(result);
  }
  }
}

/// Calls `perform_action(instruction, result)` for each instruction that has an action.
template <class Value, class Real>
BAROCLINE_INLINE void run_section(const Instruction<Real>* instructions, Section section,
                                  CellArray<Value> registers, const auto& perform_action) {
  using exec::fma;
  Value result(0);
  BAROCLINE_NO_UNROLL
  for (const Instruction<Real>*next = instructions + section.first,
             *end = instructions + section.end;
       next != end; ++next) {
    const Instruction<Real>& instruction = *next;
    const Value a = instruction.a == no_register ? result : registers[instruction.a];
    const Value b = instruction.b == no_register ? result : registers[instruction.b];
    result = apply_opcode(instruction.opcode,
                          fma(a, Value(instruction.a_scale), Value(instruction.a_offset)),
                          fma(b, Value(instruction.b_scale), Value(instruction.b_offset)));
    if (instruction.destination != no_register) registers[instruction.destination] = result;
    if (instruction.action != Action::none) perform_action(instruction, result);
  }
}

} // namespace barocline::ocean
