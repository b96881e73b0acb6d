#include <barocline/diagnostics/time_mean.hpp>

#include <barocline/diagnostics/masked_mean.hpp>

#include <cmath>

namespace barocline::diagnostics {

FieldMean::FieldMean(exec::Device& device, const exec::Box& local_box, bool has_varying_mask)
    : has_varying_mask_(has_varying_mask) {
  const exec::Layout layout = exec::Layout::make_dense(local_box.cells);
  mean_ = {device, layout, local_box.start, exec::InitialContents::zero};
  if (has_varying_mask)
    weight_sums_ = {device, layout, local_box.start, exec::InitialContents::zero};
}

void FieldMean::add_sample(const numerics::AnyFieldView& field, double weight,
                           double weight_sum) const {
  const exec::Index3 cells = get_mean().layout.cells;
  if (exec::volume(cells) == 0) return;
  std::visit(
      [&]<class Real>(const numerics::FieldView<Real>& view) {
        if (has_varying_mask_)
          view.device->run(AddMaskedSample<Real>{cells, view.layout, view.origin, mean_.data(),
                                                 weight_sums_.data(), weight,
                                                 weight == weight_sum});
        else
          view.device->run(numerics::UpdateMean<Real>{cells, view.layout, view.origin, mean_.data(),
                                                      weight / weight_sum});
      },
      field);
}

void FieldMean::set_weight_sums(double weight_sum) {
  for (const exec::Box& slab : numerics::slabs_of(get_weight_sums().part()))
    weight_sums_.assign(slab, std::vector(slab.size(), weight_sum));
}

void StatisticMean::add_sample(std::span<const double> values, double weight) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (std::isnan(values[index])) continue;
    weight_sums_[index] += weight;
    means_[index] = std::lerp(means_[index], values[index], weight / weight_sums_[index]);
  }
}

std::vector<double> StatisticMean::compute_result() const {
  std::vector<double> means(means_.size());
  for (std::size_t index = 0; index < means.size(); ++index)
    means[index] = weight_sums_[index] > 0 ? means_[index] : NAN;
  return means;
}

} // namespace barocline::diagnostics
