#pragma once

#include <barocline/models/shell/diagnostics/formulas/tensor.hpp>

#include <string>

namespace barocline::shell {

struct FormulaFunction {
  std::size_t argument_count;
  /// Throws InputError for an argument of the wrong rank.
  std::function<Tensor(const std::vector<Tensor>& arguments)> apply;
};

/// The functions that formulas may call, by name.
const std::map<std::string, FormulaFunction>& get_formula_functions();

} // namespace barocline::shell
