#pragma once

#include <barocline/core/layout.hpp>

#include <algorithm>
#include <vector>

namespace barocline::exec {

/// Splits `box` into bands of whole rows, so that a global 2-D field can be processed in little
/// memory. The band count is limited, because each band may decompress the same chunks of a file.
inline std::vector<Box> split_into_row_bands(const Box& box, int columns_per_band = 1 << 15) {
  constexpr int max_band_count = 64;
  std::vector<Box> bands;
  if (box.size() == 0) return bands;
  const int row_count =
      std::max(columns_per_band / box.cells.x, ceil_divide(box.cells.y, max_band_count));
  for (int first = 0; first < box.cells.y; first += row_count)
    bands.push_back({box.start + Index3{0, first, 0},
                     {box.cells.x, std::min(row_count, box.cells.y - first), box.cells.z}});
  return bands;
}

} // namespace barocline::exec
