#pragma once

#include <barocline/io/checkpoint/checkpoint.hpp>
#include <barocline/models/ocean/mesh/copy_kernels.hpp>
#include <barocline/models/ocean/mesh/ghost_exchange.hpp>

namespace barocline::ocean {

/// Converts one field at a time between wet-cell storage and a dense array of the subdomain, in
/// which land is NaN and duplicate columns are filled in.
class DenseFieldBuffer {
public:
  /// The arguments must outlive this object. `ghost_exchange` must have the role `output`.
  DenseFieldBuffer(const DeviceMesh& device_mesh, GhostExchange& ghost_exchange)
      : device_mesh_(device_mesh), ghost_exchange_(ghost_exchange) {}

  /// Returns `wet` as a dense field, which is valid until the next conversion. `axis` is that of a
  /// vector component, which changes sign in mirrored duplicates. Collective.
  template <class T> numerics::FieldView<T> unpack_field(Tracers<T> wet, Axis axis = Axis::z) {
    const numerics::FieldView<T> dense = get_view<T>();
    ghost_exchange_.fill_ghosts<T>(GhostRole::output, {wet});
    convert_field(dense, wet, false, {}, axis != Axis::z ? signs_[axis].data() : nullptr);
    return dense;
  }

  /// The same for one value for each owned column. Duplicate columns are NaN.
  template <class T> numerics::FieldView<T> unpack_columns(Tracers<T> wet) {
    return convert_columns(wet, false);
  }

  /// Copies the wet cells of `dense` to `wet`, and zeroes the `residuals` of changed values.
  template <class T>
  void pack_field(const numerics::FieldView<T>& dense, Tracers<T> wet, Tracers<T> residuals = {}) {
    if (values_.data() == nullptr) allocate_buffers();
    convert_field(dense, wet, true, residuals);
  }

  /// The cells that `unpack_field` fills. The first call of this and the next functions is
  /// collective.
  std::shared_ptr<const io::ActiveCells> get_wet_cells();

  /// Returns an unnamed checkpoint field that is unpacked before writing and packed after reading.
  template <class T> io::NamedField make_checkpoint_field(Tracers<T> wet, Axis axis = Axis::z) {
    return {.field = get_view<T>(),
            .before_writing = [this, wet, axis] { unpack_field(wet, axis); },
            .after_reading = [this, wet] { pack_field(get_view<T>(), wet); },
            .active_cells = get_wet_cells()};
  }
  /// The same for one value for each owned column.
  io::NamedField make_column_field(Tracers<double> wet);

private:
  /// Called on first use, so that a run without output and checkpoints needs no dense array.
  void allocate_buffers();

  template <class T> numerics::FieldView<T> get_view() {
    if (values_.data() == nullptr) allocate_buffers();
    const Box& subdomain = device_mesh_.layout.local_box;
    return {&device_mesh_.device, reinterpret_cast<T*>(values_.data()),
            exec::Layout::make_dense(subdomain.cells), subdomain.start};
  }

  template <class T> numerics::FieldView<T> get_surface_view() {
    numerics::FieldView<T> dense = get_view<T>();
    dense.layout = exec::Layout::make_dense({dense.layout.cells.x, dense.layout.cells.y, 1});
    return dense;
  }

  template <class T> numerics::FieldView<T> convert_columns(Tracers<T> wet, bool packs) {
    const numerics::FieldView<T> dense = get_surface_view<T>();
    device_mesh_.device.run(ConvertDenseField<T>{
        dense.layout.cells, column_values_.data(), wet, dense.origin, packs, {}, nullptr});
    return dense;
  }

  template <class T>
  void convert_field(const numerics::FieldView<T>& dense, Tracers<T> wet, bool packs,
                     Tracers<T> residuals, const std::int8_t* signs = nullptr) {
    device_mesh_.device.run(ConvertDenseField<T>{device_mesh_.layout.local_box.cells,
                                                 columns_.data(), wet, dense.origin, packs,
                                                 residuals, signs});
  }

  const DeviceMesh& device_mesh_;
  GhostExchange& ghost_exchange_;
  exec::Buffer<ColumnSegment> columns_, column_values_; ///< for each column of the subdomain
  std::shared_ptr<const io::ActiveCells> wet_cells_, wet_columns_;
  Lateral<exec::Buffer<std::int8_t>> signs_;
  exec::Buffer<double> values_;
};

} // namespace barocline::ocean
