#pragma once

#include <barocline/io/input/prefetcher.hpp>
#include <barocline/models/ocean/inputs/tracked_input.hpp>
#include <barocline/models/ocean/mesh/device_mesh.hpp>

namespace barocline::ocean {

/// An input on the device. It stores two records, and reads and uploads the next one in the
/// background.
template <class Real> class TimeDependentField {
public:
  using Values = std::vector<double>;
  using ReadFunction = std::function<void(Values&, MeshInput::RecordPosition)>;

  /// Returns the number of device arrays for an input with `timeline`.
  static int count_buffers(const io::Timeline& timeline) { return timeline.is_steady() ? 1 : 3; }

  /// `read_into` sets `size` values, and may run on another thread. `timeline` must outlive
  /// this object. With `uses_next_record`, the later record applies in place of interpolation.
  TimeDependentField(const DeviceMesh& mesh, const io::Timeline& timeline, std::size_t size,
                     const ReadFunction& read_into, bool uses_next_record)
      : context_(mesh.context), timeline_(timeline), uses_next_record_(uses_next_record),
        staged_(mesh.device, size),
        prefetcher_(
            [this, &mesh, read_into](std::int64_t record) {
              read_into(host_values_, {record, timeline_.get_time(record)});
              mesh.get_uploader().upload(staged_.data(), host_values_);
              if (is_steady()) host_values_ = Values();
            },
            &mesh.get_reader()) {
    if (!is_steady()) buffers_ = {{{mesh.device, size}, {mesh.device, size}}};
    mesh.device.get_default_stream().synchronise();
  }

  /// `input` must outlive this object.
  TimeDependentField(const DeviceMesh& mesh, const TrackedInput& input, bool uses_next_record)
      : TimeDependentField(mesh, input.get_input().get_timeline(), input.get_subset().size,
                           std::bind_front(&TrackedInput::read_into, &input), uses_next_record) {}

  bool is_steady() const { return timeline_.is_steady(); }

  /// Interpolates the two records around `time` to `time + offset`, in seconds. Collective.
  TimeInterpolant<Real> interpolate_to(double time, double offset = 0) {
    if (time + io::time_tolerance < interval_.begin || time + io::time_tolerance >= interval_.end)
      context_.ranks.together([&] { load_records(timeline_.find_interval(time)); });
    const Real* second = buffers_[interval_.first == interval_.second ? 0 : 1].data();
    return {uses_next_record_ ? second : buffers_[0].data(), second,
            uses_next_record_ ? 0 : static_cast<Real>(interval_.compute_weight(time + offset))};
  }

  /// Increases whenever other records are loaded.
  std::int64_t get_version() const { return version_; }

private:
  void take_record(std::int64_t record, exec::Buffer<Real>& buffer) {
    prefetcher_.take_value(record);
    // Kernels may still be reading the buffer that receives the next record.
    context_.device.get_default_stream().synchronise();
    std::swap(buffer, staged_);
  }

  void load_records(const io::Timeline::Interval& interval) {
    if (version_ > 0 && interval_.second == interval.first && interval_.first != interval.first)
      std::swap(buffers_[0], buffers_[1]);
    else if (version_ == 0 || interval_.first != interval.first)
      take_record(interval.first, buffers_[0]);
    if (interval.second != interval.first) take_record(interval.second, buffers_[1]);
    interval_ = interval;
    ++version_;
    if (std::isinf(interval.end)) return;
    if (const std::int64_t next = timeline_.find_interval(interval.end).second;
        next != interval.second)
      prefetcher_.prefetch_value(next);
  }

  const parallel::Context& context_;
  const io::Timeline& timeline_;
  bool uses_next_record_;
  std::array<exec::Buffer<Real>, 2> buffers_;
  exec::Buffer<Real> staged_; ///< receives the prefetched record
  Values host_values_;        ///< kept, because page faults cost more than a read
  io::Timeline::Interval interval_{.end = -HUGE_VAL};
  std::int64_t version_ = 0;
  io::Prefetcher<std::int64_t, void> prefetcher_;
};

} // namespace barocline::ocean
