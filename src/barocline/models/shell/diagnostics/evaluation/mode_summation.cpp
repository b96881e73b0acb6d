#include <barocline/models/shell/diagnostics/evaluation/mode_summation.hpp>

#include <ranges>

namespace barocline::shell {

ModeSummation::ModeSummation(const SpectralState& state, int row_length)
    : state_(state), row_length_(row_length), group_count_(state.config.sphere.degree + 1) {
  const std::vector<ModeNumbers> modes = list_local_modes(state);
  std::vector<std::vector<int>> groups(std::size_t{2} * group_count_);
  for (int index = 0; const auto& [degree, order] : modes) {
    groups[degree].push_back(index);
    groups[group_count_ + order / state.config.sphere.symmetry].push_back(index++);
  }
  std::vector<int> starts{0}, members;
  for (const std::vector<int>& group : groups) {
    members.append_range(group);
    starts.push_back(static_cast<int>(members.size()));
  }
  modes_ = {state.context.device, modes};
  group_starts_ = {state.context.device, starts};
  members_ = {state.context.device, members};
}

const double* ModeSummation::upload_table(std::vector<double> values) {
  values.resize(exec::ceil_divide<std::size_t>(values.size(), row_length_) * row_length_);
  return tables_.emplace_back(state_.context.device, values).data();
}

std::map<std::string, ModeSummation::Sums>
ModeSummation::sum_products(const NamedProducts& products) {
  exec::Device& device = state_.context.device;
  const std::size_t sum_count = products.size() * group_count_ * row_length_;
  std::vector<double> results(products.size() * (group_count_ + row_length_));
  if (products.size() > product_capacity_) {
    product_capacity_ = products.size();
    products_ = {device, product_capacity_};
    sums_ = {device, sum_count};
    results_ = {device, results.size()};
  }
  exec::upload(device, products_.data(),
               std::vector(std::from_range, products | std::views::values));
  device.run(SumModeProducts{static_cast<std::int64_t>(sum_count / SumModeProducts::width),
                             row_length_, group_count_, products_.data(), modes_.data(),
                             group_starts_.data(), members_.data(), sums_.data()});
  device.run(ReduceModeProducts{std::ssize(results), row_length_, group_count_, products_.data(),
                                sums_.data(), results_.data()});
  device.copy(exec::Direction::to_host, results.data(), results_.data(),
              results.size() * sizeof(double));
  state_.context.ranks.all_reduce(results, parallel::ReduceOp::sum);

  const auto accumulate_values = [](std::vector<double>& totals, const double* values) {
    for (double& total : totals) total += *values++;
  };
  std::map<std::string, Sums> totals;
  for (const double* result = results.data(); const auto& [name, product] : products) {
    Sums& sums = totals[name];
    sums.by_degree.resize(group_count_);
    sums.by_order.resize(state_.config.sphere.count_orders());
    sums.profile.resize(row_length_);
    accumulate_values(product.is_by_order ? sums.by_order : sums.by_degree, result);
    if (!product.is_by_order) accumulate_values(sums.profile, result + group_count_);
    result += group_count_ + row_length_;
  }
  return totals;
}

} // namespace barocline::shell
