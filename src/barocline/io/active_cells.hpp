#pragma once

#include <barocline/io/netcdf/gathered_dimension.hpp>
#include <barocline/numerics/field.hpp>
#include <barocline/parallel/communicator.hpp>

namespace barocline::io {

/// One rank's part of the list of a grid's active cells, such as the wet cells of an ocean. The
/// global list is in ascending order of the linear index, so it does not depend on the
/// decomposition. A field that is stored along the list omits all other cells.
class ActiveCells {
public:
  /// The levels [`first`, `end`) of a column are active.
  struct LevelRange {
    int first = 0, end = 0;
  };
  /// Consecutive values of this rank's list, and their positions in the global list.
  struct Chunk {
    std::size_t offset = 0, count = 0;
    std::vector<ListRange> ranges{};
  };

  /// `columns` has an entry for each column of `local_box`, with x as the fastest index. The boxes
  /// span all levels; those in one band of rows have the same rows, and ascend in x with the rank.
  /// Collective.
  ActiveCells(std::string name, parallel::Communicator& ranks, exec::Device& device,
              exec::Index3 global_shape, const exec::Box& local_box,
              const std::vector<LevelRange>& columns);

  /// `grid_dimensions` names the dimensions of the grid in a file, slowest first.
  GatheredDimension describe_dimension(std::vector<std::string> grid_dimensions) const {
    return {name_, std::move(grid_dimensions), global_count_};
  }
  const std::string& get_name() const { return name_; }
  exec::Index3 get_global_shape() const { return global_shape_; }
  std::size_t get_global_count() const { return global_count_; }
  std::size_t get_local_count() const { return local_count_; }
  /// All ranks have the same number of chunks, of which some may be empty.
  const std::vector<Chunk>& get_chunks() const { return chunks_; }

  // Each `list` is a device array of `get_local_count()` values, and each `dense` has no padding.
  template <class Real, class Stored>
  void gather_values(const numerics::FieldView<Real>& dense, double scale, Stored* list) const;
  template <class Real>
  void scatter_values(const Real* list, const numerics::FieldView<Real>& dense) const;
  /// Sets `list` to the linear index of each cell in the global grid.
  void compute_global_indices(std::int64_t* list) const;
  exec::Device& get_device() const { return device_; }

private:
  void split_into_chunks(parallel::Communicator& ranks, const std::vector<ListRange>& ranges);

  std::string name_;
  exec::Device& device_;
  exec::Index3 global_shape_;
  exec::Box local_box_;
  std::size_t global_count_ = 0, local_count_ = 0;
  std::vector<Chunk> chunks_;
  exec::Buffer<std::int64_t> offsets_; ///< in a dense array of `local_box_`
};

} // namespace barocline::io
