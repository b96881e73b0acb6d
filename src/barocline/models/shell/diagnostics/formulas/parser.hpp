#pragma once

#include <barocline/models/shell/diagnostics/formulas/tensor.hpp>

#include <string>

namespace barocline::shell {

/// Returns the value of a name with its arguments, of which a plain name has none. A component such
/// as `v.r` is requested as `dot(v, e_r)`. Throws InputError.
using NameResolver =
    std::function<Tensor(const std::string& name, const std::vector<Tensor>& arguments)>;

/// Parses numbers, names, calls, parentheses, components and the operators + - * / ^. Names are
/// converted to lower case. Throws InputError, with a message that does not repeat `text`.
Tensor parse_formula(std::string_view text, Graph& graph, const NameResolver& resolve_name);

} // namespace barocline::shell
