#pragma once

#include <barocline/diagnostics/output_stream.hpp>
#include <barocline/numerics/field.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::diagnostics {

/// Reduces a field to one variable of a stream, on the device: applies the stride and the section.
class FieldSampler {
public:
  /// `strided_buffer` has space for this rank's cells at `stride`, and is unused if that is 1.
  /// Samplers may share it. `context` and `variable` must outlive the sampler.
  FieldSampler(const parallel::Context& context, const StreamVariable& variable, int stride,
               double* strided_buffer);

  /// This rank's part of the variable; it can be empty.
  const exec::Box& get_local_box() const { return local_box_; }

  /// `field` is this rank's part of the source, at full resolution. The result is valid as long as
  /// `field` is, and until the next call on any sampler of the same buffer. Collective.
  numerics::AnyFieldView sample_field(const numerics::AnyFieldView& field) const;

private:
  template <class Real> numerics::FieldView<Real> make_dense_view(Real* values) const {
    return {&context_.device, values, exec::Layout::make_dense(local_box_.cells), local_box_.start};
  }
  template <class Real>
  numerics::FieldView<Real> apply_stride(numerics::FieldView<Real> field) const;
  template <class Real>
  numerics::AnyFieldView extract_planes(const numerics::FieldView<Real>& field,
                                        const Section& section) const;
  template <class Real>
  numerics::AnyFieldView compute_axis_mean(const numerics::FieldView<Real>& field,
                                           exec::Axis axis) const;

  const parallel::Context& context_;
  const StreamVariable& variable_;
  int stride_;
  double* strided_buffer_;
  exec::Box source_box_; ///< this rank's part of the source, at full resolution
  exec::Box local_box_;
  exec::Buffer<double> section_buffer_;
};

} // namespace barocline::diagnostics
