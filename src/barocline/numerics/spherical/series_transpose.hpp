#pragma once

#include <barocline/exec/butterflies.hpp>
#include <barocline/numerics/spherical/legendre_sums.hpp>
#include <barocline/numerics/spherical/transform_layout.hpp>
#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::numerics {

/// Redistributes Fourier coefficients within a group of a `TransformLayout`. An array by order is
/// indexed (local order, ring row, column), and one by latitude (order, local ring row, column).
/// Negligible coefficients near the poles are not copied. All ranks make the same sequence of
/// calls.
class SeriesTranspose {
public:
  using Term = exec::Complex<double>;
  enum class Side : std::uint8_t { by_order, by_latitude };

  /// The number of consecutive batches that may be in flight, each in one direction.
  static constexpr int max_batches_in_flight = 3;

  SeriesTranspose(const parallel::Context& context, const Sphere& sphere,
                  const TransformLayout& layout, const LegendreSums& sums, int batch_count,
                  int max_column_count);

  static double estimate_bytes(const Sphere& sphere, const TransformLayout& layout, int batch_count,
                               int max_column_count);

  /// Starts to send `terms`, an array on side `source`. It may be overwritten after the call.
  void start_batch(int batch, Side source, Term* terms, int column_count);
  /// Stores the result of the last `start_batch` of `batch` in `terms`, an array on the other side.
  void finish_batch(int batch, Term* terms);

private:
  /// Rows of the message buffer.
  struct Block {
    int peer;
    std::size_t first_row, row_count;
  };
  /// The consecutive rows of the message buffer that one side packs and unpacks.
  struct Route {
    std::size_t first_row = 0;
    int row_count = 0;
    exec::Buffer<int> array_rows; ///< the array row of each message row
    std::vector<Block> blocks;    ///< one for each other rank that shares rows with this one
  };
  struct Slot {
    exec::Buffer<Term> buffer;
    std::unique_ptr<parallel::ExchangeBackend> backend;
    Side destination = Side::by_order;
    int column_count = 0;
  };

  const Route& get_route(Side side) const { return routes_[std::to_underlying(side)]; }
  void copy_rows(const Slot& slot, Side side, Term* terms);
  void list_messages(const Slot& slot, Side side, std::vector<parallel::Message>& messages) const;

  exec::Device& device_;
  std::array<Route, 2> routes_;
  std::vector<Slot> slots_;
  std::vector<parallel::Message> sends_, receives_;
};

} // namespace barocline::numerics
