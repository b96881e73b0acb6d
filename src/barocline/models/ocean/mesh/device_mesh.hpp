#pragma once

#include <barocline/exec/ragged_columns.hpp>
#include <barocline/exec/uploader.hpp>
#include <barocline/io/worker.hpp>
#include <barocline/models/ocean/circulation/time_interpolant.hpp>
#include <barocline/models/ocean/mesh/geometry.hpp>
#include <barocline/parallel/context.hpp>

namespace barocline::ocean {

/// The connectivity of a rank's wet and ghost cells on the device, and the input reader thread.
class DeviceMesh {
public:
  /// `tracer_count` and `value_bytes`, the size of one value, determine the tiling. The context and
  /// the geometry must outlive this object.
  DeviceMesh(const parallel::Context& rank_context, const Geometry& cell_geometry, int tracer_count,
             int value_bytes);

  const parallel::Context& context;
  exec::Device& device;
  const Geometry& geometry;
  const WetCellLayout& layout;

  /// The worker thread that prefetches input records.
  io::Worker& get_reader() const { return reader_; }
  /// CPU runs use all cores for time stepping. A GPU run leaves a core each to the threads that
  /// launch kernels and write output. Small meshes do not benefit from more threads.
  int get_reader_thread_count() const {
    constexpr int min_cells_per_thread = 1 << 15;
    const int max_count = device.threads() > 4 ? device.threads() - 2 : device.threads();
    return device.is_gpu() ? std::min(max_count, 1 + layout.all.size / min_cells_per_thread) : 1;
  }
  exec::Uploader& get_uploader() const { return uploader_; }

  /// The iteration space of the locally owned cells.
  const exec::RaggedColumns& get_owned_cells() const { return owned_cells_; }
  /// The iteration space including ghost cells, for kernels that do not iterate by column.
  exec::RaggedColumns get_all_cells() const;

  /// Allocates `values_per_cell` values for each cell. They are zeroed, because kernels read the
  /// padding.
  template <class T> exec::Buffer<T> allocate_field(int values_per_cell = 1) const {
    return {device, static_cast<std::size_t>(layout.all.size) * values_per_cell,
            exec::InitialContents::zero};
  }
  template <class T> Tracers<T> make_view(T* data, int values_per_cell = 1) const {
    return {data, values_per_cell, layout.packing.chunk};
  }

private:
  exec::Buffer<exec::NeighbourLinks> links_;
  exec::Buffer<int> column_indices_, tiles_;
  exec::Buffer<exec::IndexRange> columns_;
  exec::RaggedColumns owned_cells_{};
  mutable exec::Uploader uploader_;
  mutable io::Worker reader_;
};

} // namespace barocline::ocean
