#pragma once

#include <barocline/models/les/setup.hpp>
#include <barocline/run/model.hpp>
#include <barocline/run/precision.hpp>

namespace barocline::les {

/// One rank's part of the model. The references must outlive it.
std::unique_ptr<run::Model> make_model(const Setup& setup, const fields::FieldRegistry& registry,
                                       const parallel::Context& context, run::Precision precision);

} // namespace barocline::les
