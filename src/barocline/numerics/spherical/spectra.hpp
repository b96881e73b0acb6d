#pragma once

#include <array>
#include <cstdint>

namespace barocline::numerics {

enum class Component : std::uint8_t { scalar, theta, phi };
/// A derivative on the unit sphere, applied during synthesis only. `laplacian` requires a scalar.
enum class Derivative : std::uint8_t { none, by_longitude, laplacian };

/// A view of device coefficients indexed (mode, real or imaginary, slot, level), and the list of
/// fields that they represent. A tangent vector is grad S - r x grad T, with spheroidal S and
/// toroidal T.
struct Spectra {
  static constexpr int none = -1;            ///< a slot that reads as zero and is not written
  static constexpr int max_field_count = 32; ///< the bits of `RingSeries::tangential`

  struct Field {
    Component component;
    Derivative derivative;
    std::int16_t slot, toroidal;
  };

  double* data = nullptr;
  int slot_count = 0;
  int pitch = 0; ///< distance between consecutive slots, in elements
  int field_count = 0;
  std::array<Field, max_field_count> list{};
  /// Whether each batch of levels of the transform is a dense array of its own, after that of the
  /// previous batch. `pitch` is then unused.
  bool is_batched = false;

  /// Appends the scalar field whose coefficients are in `slot`.
  Spectra& scalar(int slot, Derivative derivative = Derivative::none) {
    return add_field(Component::scalar, slot, none, derivative);
  }
  /// Appends the theta and phi components of the vector in slots `spheroidal` and `toroidal`.
  Spectra& tangent(int spheroidal, int toroidal, Derivative derivative = Derivative::none) {
    return add_field(Component::theta, spheroidal, toroidal, derivative)
        .add_field(Component::phi, spheroidal, toroidal, derivative);
  }

  /// A view of the same coefficients that contains only the field with index `field`.
  Spectra select_field(int field) const {
    return {data, slot_count, pitch, 1, {list.at(field)}, is_batched};
  }

  /// A view of the batch of `level_count` levels from `first_level`, for `mode_count` modes.
  Spectra select_batch(int first_level, int level_count, int mode_count) const {
    if (!is_batched) return {data + first_level, slot_count, pitch, field_count, list};
    return {data + std::int64_t{2} * mode_count * slot_count * first_level, slot_count, level_count,
            field_count, list};
  }

private:
  Spectra& add_field(Component component, int slot, int toroidal, Derivative derivative) {
    list.at(field_count++) = {component, derivative, static_cast<std::int16_t>(slot),
                              static_cast<std::int16_t>(toroidal)};
    return *this;
  }
};

} // namespace barocline::numerics
