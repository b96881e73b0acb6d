#include <barocline/diagnostics/registry.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <stdexcept>

namespace barocline::diagnostics {

DiagnosticGroup DiagnosticGroup::add_scalar(std::string name, std::string unit,
                                            std::string long_name) const {
  return add_statistic({std::move(name), std::move(unit), std::move(long_name)});
}

DiagnosticGroup DiagnosticGroup::add_profile(std::string name, std::string unit,
                                             std::string long_name, std::string dimension) const {
  return add_statistic(
      {std::move(name), std::move(unit), std::move(long_name), "", {std::move(dimension)}});
}

DiagnosticGroup DiagnosticGroup::add_extremes(const io::Variable& variable) const {
  add_scalar(variable.name + "_min", variable.unit, "minimum " + variable.long_name);
  return add_scalar(variable.name + "_max", variable.unit, "maximum " + variable.long_name);
}

DiagnosticGroup DiagnosticGroup::add_statistic(io::Variable metadata,
                                               DiagnosticOptions options) const {
  if (metadata.dimensions.size() > exec::all_axes.size())
    throw std::logic_error(fmt::format("statistic {}: expected at most 3 dimensions, got {}",
                                       metadata.name, metadata.dimensions.size()));
  registry_->add_diagnostic({std::move(metadata), Kind::statistic, name_, options});
  return *this;
}

DiagnosticGroup DiagnosticGroup::add_field(io::Variable metadata, DiagnosticOptions options) const {
  registry_->add_diagnostic({std::move(metadata), Kind::field, name_, options});
  return *this;
}

DiagnosticGroup DiagnosticRegistry::add_group(const std::string& name,
                                              const std::vector<std::string>& dependencies) {
  std::vector<std::string> required{name};
  for (const std::string& dependency : dependencies) {
    const auto found = required_groups_.find(dependency);
    if (found == required_groups_.end())
      throw std::logic_error(
          fmt::format("diagnostic group {}: expected an earlier group as a dependency, got {}",
                      name, dependency));
    required.insert(required.end(), found->second.begin(), found->second.end());
  }
  if (!required_groups_.emplace(name, std::move(required)).second)
    throw std::logic_error(fmt::format("diagnostic group {} is declared twice", name));
  return {*this, name};
}

void DiagnosticRegistry::add_diagnostic(DiagnosticSpec spec) {
  // Names can come from a case, as those of tracers do.
  if (const DiagnosticSpec* other = find_diagnostic(spec.kind, spec.metadata.name))
    throw InputError(fmt::format("{}: expected a unique output variable name, got that of the {}",
                                 spec.metadata.name, other->metadata.long_name));
  indices_[{spec.kind, io::to_lower_case(spec.metadata.name)}] = diagnostics_.size();
  diagnostics_.push_back(std::move(spec));
}

const DiagnosticSpec* DiagnosticRegistry::find_diagnostic(Kind kind, std::string_view name) const {
  const auto found = indices_.find({kind, io::to_lower_case(name)});
  return found == indices_.end() ? nullptr : &diagnostics_[found->second];
}

std::vector<DiagnosticSpec> DiagnosticRegistry::list_diagnostics(Kind kind) const {
  std::vector<DiagnosticSpec> specs = diagnostics_;
  std::erase_if(specs, [&](const DiagnosticSpec& spec) { return spec.kind != kind; });
  return specs;
}

DiagnosticPlan DiagnosticRegistry::plan_evaluation(std::vector<DiagnosticSpec> requested) const {
  std::set<std::string> groups;
  for (const DiagnosticSpec& spec : requested) {
    const std::vector<std::string>& required = required_groups_.at(spec.group);
    groups.insert(required.begin(), required.end());
  }
  return {std::move(requested), {groups.begin(), groups.end()}};
}

} // namespace barocline::diagnostics
