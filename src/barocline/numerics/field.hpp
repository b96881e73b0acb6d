#pragma once

#include <barocline/exec/buffer.hpp>
#include <barocline/grid/box_grid.hpp>

#include <algorithm>
#include <variant>
#include <vector>

namespace barocline::numerics {

/// Splits `box` into slabs of whole levels with about `cells_per_slab` cells, to bound host memory.
inline std::vector<Box> slabs_of(const Box& box, std::int64_t cells_per_slab = 1 << 18) {
  std::vector<Box> slabs;
  if (box.size() == 0) return slabs;
  const auto levels = static_cast<int>(
      std::max<std::int64_t>(1, cells_per_slab / exec::volume({box.cells.x, box.cells.y, 1})));
  for (int first = 0; first < box.cells.z; first += levels)
    slabs.push_back({box.start + Index3{0, 0, first},
                     {box.cells.x, box.cells.y, std::min(levels, box.cells.z - first)}});
  return slabs;
}

/// A non-owning view of one rank's subdomain of a field in device memory. `download` and `upload`
/// copy a slab of whole levels, in global indices, to and from a dense host array without halo.
template <class Real> struct FieldView {
  exec::Device* device;
  Real* origin; ///< cell (0, 0, 0)
  exec::Layout layout;
  Index3 start; ///< global index of cell (0, 0, 0)

  Box part() const { return {start, layout.cells}; }

  void download(const Box& slab, Real* host) const {
    for_each_plane(slab, [&](Real* plane, std::size_t pitch, std::size_t row_count) {
      device->copy(exec::Direction::to_host, host, get_row_bytes(), plane, pitch, get_row_bytes(),
                   row_count);
      host += row_count * layout.cells.x;
    });
  }
  void upload(const Box& slab, const Real* host) const {
    for_each_plane(slab, [&](Real* plane, std::size_t pitch, std::size_t row_count) {
      device->copy(exec::Direction::to_device, plane, pitch, host, get_row_bytes(), get_row_bytes(),
                   row_count);
      host += row_count * layout.cells.x;
    });
  }
  /// Uploads `values` into `slab`, converting them to `Real`.
  void assign(const Box& slab, const std::vector<double>& values) const {
    if constexpr (std::is_same_v<Real, double>) upload(slab, values.data());
    else upload(slab, std::vector<Real>(values.begin(), values.end()).data());
  }

private:
  /// Calls `copy(first_row, pitch_bytes, row_count)` for each set of evenly spaced rows of `slab`.
  template <class Copy> void for_each_plane(const Box& slab, const Copy& copy) const {
    const auto get_level_origin = [&](int k) {
      return origin + layout.offset({0, 0, slab.start.z - start.z + k});
    };
    if (layout.cells.y == 1)
      return copy(get_level_origin(0), layout.level_pitch * sizeof(Real), slab.cells.z);
    for (int k = 0; k < slab.cells.z; ++k)
      copy(get_level_origin(k), layout.row_pitch * sizeof(Real), layout.cells.y);
  }
  std::size_t get_row_bytes() const { return layout.cells.x * sizeof(Real); }
};

using AnyFieldView = std::variant<FieldView<float>, FieldView<double>>;

/// An owning field in device memory, with one value per cell of a layout, including its halo.
template <class Real> class Field {
public:
  Field() = default;
  Field(exec::Device& device, const exec::Layout& layout, Index3 start = {},
        exec::InitialContents contents = exec::InitialContents::unset)
      : buffer_(device, layout.size(), contents),
        view_{&device, buffer_.data() + layout.origin, layout, start} {}

  /// The address of cell (0, 0, 0); null for a default-constructed field.
  Real* data() const { return view_.origin; }
  const FieldView<Real>& view() const { return view_; }

  void assign(const Box& slab, const std::vector<double>& values) { view_.assign(slab, values); }

private:
  exec::Buffer<Real> buffer_;
  FieldView<Real> view_{};
};

} // namespace barocline::numerics
