#include <barocline/diagnostics/field_sampler.hpp>

#include <barocline/numerics/sampling.hpp>

#include <bit>
#include <fmt/format.h>

namespace barocline::diagnostics {

using exec::Box, exec::Index3, numerics::FieldView;

FieldSampler::FieldSampler(const parallel::Context& context, const StreamVariable& variable,
                           int stride, double* strided_buffer)
    : context_(context), variable_(variable), stride_(stride), strided_buffer_(strided_buffer),
      source_box_(context.grid.part()) {
  // Along an axis that a field lacks, it belongs to the ranks at the start of the axis.
  for (const exec::Axis axis : exec::all_axes)
    if (!std::ranges::contains(variable.axes, axis)) {
      source_box_.cells[axis] =
          source_box_.start[axis] > 0 ? 0 : std::min(1, source_box_.cells[axis]);
      source_box_.start[axis] = 0;
    }
  local_box_ = numerics::Coarse::from_local_box(source_box_, stride)
                   .view(context.device, strided_buffer)
                   .part();
  if (!variable.section) return;
  const auto& [axis, planes] = *variable.section;
  const auto count_planes_before = [&](int index) {
    // So does the mean along an axis.
    if (planes.empty()) return index > 0 ? 1 : 0;
    return static_cast<int>(std::ranges::lower_bound(planes, index) - planes.begin());
  };
  const int end = count_planes_before(local_box_.start[axis] + local_box_.cells[axis]);
  const std::size_t line_count = local_box_.size() / std::max(1, local_box_.cells[axis]);
  local_box_.start[axis] = count_planes_before(local_box_.start[axis]);
  local_box_.cells[axis] = end - local_box_.start[axis];
  section_buffer_ =
      exec::Buffer<double>(context.device, std::max(2 * line_count, local_box_.size()));
}

numerics::AnyFieldView FieldSampler::sample_field(const numerics::AnyFieldView& field) const {
  return std::visit(
      [&](const auto& view) -> numerics::AnyFieldView {
        const auto strided = apply_stride(view);
        if (!variable_.section) return strided;
        return variable_.section->planes.empty()
                   ? compute_axis_mean(strided, variable_.section->axis)
                   : extract_planes(strided, *variable_.section);
      },
      field);
}

template <class Real> FieldView<Real> FieldSampler::apply_stride(FieldView<Real> field) const {
  const auto coarse = numerics::Coarse::from_local_box(source_box_, stride_);
  Real* const buffer = reinterpret_cast<Real*>(strided_buffer_);
  if (exec::volume(coarse.cells) == 0) return coarse.view(context_.device, buffer);
  if (const Index3 cells = field.layout.cells;
      cells != source_box_.cells || field.start != source_box_.start)
    throw std::logic_error(fmt::format(
        "field {}: expected this rank's {} x {} x {} cells, got {} x {} x {} from ({}, {}, {})",
        variable_.source.metadata.name, source_box_.cells.x, source_box_.cells.y,
        source_box_.cells.z, cells.x, cells.y, cells.z, field.start.x, field.start.y,
        field.start.z));
  return stride_ == 1 ? field : numerics::gather(field, stride_, buffer);
}

template <class Real>
numerics::AnyFieldView FieldSampler::extract_planes(const FieldView<Real>& field,
                                                    const Section& section) const {
  const exec::Axis axis = section.axis;
  const FieldView<Real> result = make_dense_view(reinterpret_cast<Real*>(section_buffer_.data()));
  Index3 plane_shape = local_box_.cells;
  plane_shape[axis] = 1;
  for (int plane = 0; local_box_.size() > 0 && plane < local_box_.cells[axis]; ++plane) {
    const int index = section.planes[local_box_.start[axis] + plane] - field.start[axis];
    context_.device.run(
        numerics::Gather<Real>{{plane_shape, exec::make_unit_offset(axis) * index},
                               field.layout,
                               result.layout,
                               field.origin,
                               result.origin + plane * result.layout.get_stride(axis)});
  }
  return result;
}

/// The result is bitwise identical for any decomposition: the first pass finds each line's largest
/// term, and the second adds terms that are rounded to multiples of a power of two.
template <class Real>
numerics::AnyFieldView FieldSampler::compute_axis_mean(const FieldView<Real>& field,
                                                       exec::Axis axis) const {
  Box lines = field.part();
  lines.start[axis] = 0;
  lines.cells[axis] = 1;
  if (field.part().size() == 0) lines.cells = {};
  const auto get_global_index = [&](std::int64_t line) {
    return exec::get_linear_index(variable_.shape, lines.get_cell(line));
  };
  std::vector<double> pairs(2 * lines.size());
  // Returns the first and second numbers of all lines, each reduced over the ranks.
  const auto reduce_lines = [&](const auto& kernel, parallel::ReduceOp first_operation) {
    if (!pairs.empty()) {
      context_.device.run(kernel);
      context_.device.copy(exec::Direction::to_host, pairs.data(), section_buffer_.data(),
                           pairs.size() * sizeof(double));
    }
    std::array<std::vector<double>, 2> results;
    for (int member = 0; member < 2; ++member) {
      std::vector<double>& result = results.at(member);
      result.resize(exec::volume(variable_.shape));
      for (std::int64_t index = 0; index < exec::volume(lines.cells); ++index)
        result[get_global_index(index)] = pairs[2 * index + member];
      context_.ranks.all_reduce(result, member == 0 ? first_operation : parallel::ReduceOp::sum);
    }
    return results;
  };

  const numerics::LineReduction<Real> reduction{lines.cells, axis, field.layout, field.origin,
                                                section_buffer_.data()};
  const auto [max_magnitudes, counts] =
      reduce_lines(numerics::MeasureAlong<Real>{reduction}, parallel::ReduceOp::max);
  for (std::int64_t index = 0; index < exec::volume(lines.cells); ++index) {
    int exponent = 0;
    std::frexp(max_magnitudes[get_global_index(index)], &exponent);
    const int headroom =
        std::bit_width(static_cast<std::uint64_t>(counts[get_global_index(index)])) + 1;
    pairs[2 * index] = std::ldexp(1.5, exponent + headroom);
    pairs[2 * index + 1] = std::ldexp(1.5, exponent + 2 * headroom - 52);
  }
  exec::upload(context_.device, section_buffer_.data(), pairs);
  const auto [high, low] =
      reduce_lines(numerics::SumAlong<Real>{reduction}, parallel::ReduceOp::sum);

  std::vector<double> means(local_box_.size());
  for (std::int64_t index = 0; index < std::ssize(means); ++index) {
    const std::int64_t line = get_global_index(index);
    means[index] = counts[line] > 0 ? (high[line] + low[line]) / counts[line] : NAN;
  }
  const FieldView<double> section = make_dense_view(section_buffer_.data());
  if (!means.empty()) section.upload(local_box_, means.data());
  return section;
}

} // namespace barocline::diagnostics
