#pragma once

#include <barocline/numerics/poisson/slab_solver.hpp>
#include <barocline/parallel/transpose.hpp>

namespace barocline::numerics {

/// Solves -thickness * laplacian(p) = rhs on a grid that is periodic along x and y and has Neumann
/// boundaries along z. The right-hand side must sum to 0, and the lowest level of p has zero mean.
/// Each rank transforms a slab of whole x-z planes, and `SlabSolver` couples the slabs. If x is
/// split, the ranks of each row first redistribute their subdomains into slabs. The decomposition
/// must not split z.
template <class Real> class Poisson {
public:
  /// The redistribution is pipelined in up to `max_chunk_count` chunks of levels, which have at
  /// least about this many cells.
  static constexpr std::int64_t default_min_chunk_size = 1 << 20;
  static constexpr int max_chunk_count = 4;

  /// The solver works in place on `field`, whose `layout` must be padded and have a halo of two
  /// cells along x and one along y.
  Poisson(const parallel::Context& context, const BoxGrid& grid, const exec::Layout& layout,
          Real* field, std::int64_t min_chunk_size = default_min_chunk_size);

  /// The device memory of one solver, in bytes.
  static double estimate_device_bytes(const parallel::Decomposition& grid,
                                      const exec::Layout& layout);

  /// Solves for the lowest `level_count` levels, with a zero right-hand side above them. Overwrites
  /// the field's halo. The first call with each `level_count` creates its FFT plans and tables.
  void solve(int level_count);
  /// Whether `solve` fills one halo row on each side along y, without corners. These rows equal the
  /// neighbours' rows to rounding, and not bitwise.
  bool fills_y_halo() const { return !is_x_split() && context_.ranks.size() > 1; }

private:
  struct Chunk {
    exec::LevelRange levels;
    std::unique_ptr<exec::Fourier> transform;
  };

  bool is_x_split() const { return context_.grid.get_rank_counts().x > 1; }
  const std::vector<Chunk>& get_chunks(int level_count);
  void transform_forward(const std::vector<Chunk>& chunks);
  void transform_backward(const std::vector<Chunk>& chunks);

  const parallel::Context& context_;
  parallel::Distribution<Real> subdomains_, slabs_;
  int levels_per_chunk_;
  exec::Buffer<Real> slab_memory_; ///< only if x is split, as are the transposes
  std::array<std::unique_ptr<parallel::Transpose<Real>>, 2> transposes_; ///< for alternate chunks
  std::unique_ptr<SlabSolver<Real>> slab_solver_;
  std::map<int, std::vector<Chunk>> chunks_; ///< by level count
};

} // namespace barocline::numerics
