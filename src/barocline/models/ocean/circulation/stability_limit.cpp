#include <barocline/models/ocean/circulation/stability_limit.hpp>

#include <bitset>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::ocean {
namespace {

using parallel::ReduceOp;

/// The terms of a cell's stability rate at one endpoint.
struct RateTerms {
  /// In m3/s: through the open boundary, and the west, east, south, north, top and bottom faces.
  std::array<double, 7> outflows;
  double inverse_volume, advection_factor;
  double diffusion_rate; ///< in 1/s

  double compute_rate() const {
    double outflow = 0;
    for (const double face_outflow : outflows) outflow += face_outflow;
    return outflow * inverse_volume * advection_factor + diffusion_rate;
  }

  std::string describe_largest_term() const {
    const double factor = inverse_volume * advection_factor;
    const auto [rate, name] = std::max<std::pair<double, std::string_view>>(
        {{outflows[0] * factor, "outflow through the open boundary"},
         {(outflows[1] + outflows[2]) * factor, "advection along x"},
         {(outflows[3] + outflows[4]) * factor, "advection along y"},
         {(outflows[5] + outflows[6]) * factor, "vertical advection"},
         {diffusion_rate, "lateral diffusion"}});
    return fmt::format("{:.0f}% from {}", 100 * rate / compute_rate(), name);
  }
};

/// The stability rates of the cells of one column.
class ColumnRates {
public:
  ColumnRates(const StabilityAnalysis& analysis, const ColumnSegment& column)
      : analysis_(analysis), layout_(analysis.geometry.layout), column_(column),
        volumes_{get_volumes(analysis.endpoints.front()), get_volumes(analysis.endpoints.back())} {
    const MeshColumn& mesh_column = layout_.get_mesh_column(column);
    closed_count_ =
        mesh_column.is_open ? 0 : column.level_count - (mesh_column.is_open_below ? 1 : 0);
    std::fill_n(rates_.begin(), column.level_count, 0.0);
    for_each_terms([&](int n, const RateTerms& terms) {
      rates_[n] = std::max(rates_[n], terms.compute_rate());
    });
  }

  /// Returns the first cell with the highest rate, counted from the top of the column.
  int find_limiting_cell() const {
    return static_cast<int>(std::max_element(rates_.begin(), rates_.begin() + column_.level_count) -
                            rates_.begin());
  }
  double get_rate(int n) const { return rates_[n]; }

  /// While the limiting cell has a rate above `min_rate` and a much larger neighbour, it borrows
  /// from that neighbour, and gets the rate of both together.
  void add_loans(double min_rate, std::vector<VolumeLoan>& loans) {
    for (int thin = find_limiting_cell(); rates_[thin] > min_rate && !is_paired_[thin];
         thin = find_limiting_cell()) {
      const std::optional<int> donor = choose_donor(thin);
      if (!donor) return;
      const double volume = get_min_volume(thin), outflow = rates_[thin] * volume;
      rates_[thin] = compute_pair_rate(thin, *donor);
      is_paired_[thin] = is_paired_[*donor] = true;
      loans.push_back({column_.first_cell + thin, column_.first_cell + *donor, outflow, volume,
                       outflow / rates_[thin] - volume});
    }
  }

  std::string describe_cell(int cell_index) const {
    std::optional<RateTerms> largest;
    for_each_terms([&](int n, const RateTerms& terms) {
      if (n == cell_index && (!largest || terms.compute_rate() > largest->compute_rate()))
        largest = terms;
    });
    const int cell = column_.first_cell + cell_index;
    const Geometry& geometry = analysis_.geometry;
    return fmt::format(
        "{}, {:.4g} m deep and {:.3g} m thick, with {}",
        layout_.region->describe_cell(column_.i, column_.j, column_.top_level + cell_index),
        geometry.depth[cell], geometry.volume[cell] / geometry.area[column_.column_index],
        largest.value_or(RateTerms{}).describe_largest_term());
  }

private:
  const double* get_volumes(const TransportEndpoint& endpoint) const {
    return &select_non_empty(endpoint.input.volume, analysis_.geometry.volume)[column_.first_cell];
  }
  double get_min_volume(int n) const { return std::min(volumes_[0][n], volumes_[1][n]); }

  double compute_pair_rate(int thin, int donor) const {
    const double volume = get_min_volume(thin), donor_volume = get_min_volume(donor);
    return (rates_[thin] * volume + rates_[donor] * donor_volume) / (volume + donor_volume);
  }

  bool can_borrow(int thin, int donor) const {
    constexpr double min_volume_ratio = 2;
    const auto is_available = [&](int n) { return n >= 0 && n < closed_count_ && !is_paired_[n]; };
    return is_available(thin) && is_available(donor) &&
           get_min_volume(donor) > min_volume_ratio * get_min_volume(thin) &&
           compute_pair_rate(thin, donor) < rates_[thin];
  }

  /// Prefers a donor that the cell on its other side has no use for, and then the lower rate.
  std::optional<int> choose_donor(int thin) const {
    const auto get_cost = [&](int donor) {
      return std::pair(can_borrow(2 * donor - thin, donor), compute_pair_rate(thin, donor));
    };
    std::optional<int> best;
    for (const int donor : {thin - 1, thin + 1})
      if (can_borrow(thin, donor) && (!best || get_cost(donor) < get_cost(*best))) best = donor;
    return best;
  }

  /// Calls `visit(n, terms)` for each cell at each endpoint.
  template <class Visit> void for_each_terms(const Visit& visit) const {
    const Config& config = analysis_.setup.config;
    const auto get_face_factor = [&](Axis axis, int offset) {
      const ColumnSegment* face_column = layout_.find_neighbour(column_, axis, offset);
      return face_column != nullptr ? analysis_.mixing.face_factor[axis][face_column->column_index]
                                    : 0;
    };
    const std::array face_factors{get_face_factor(Axis::x, -1), get_face_factor(Axis::x, 0),
                                  get_face_factor(Axis::y, -1), get_face_factor(Axis::y, 0)};
    const bool has_transports = analysis_.setup.forcing.is_corrected;
    const bool is_bilaplacian = config.mixing.scheme == LateralMixingScheme::bilaplacian;
    const double advection_factor = config.advection.is_monotone() ? 1 : 2;
    const double mixing_coefficient = analysis_.mixing.coefficient[column_.column_index];
    const int first_open = analysis_.open_cell_offsets[column_.column_index] - closed_count_;
    for (const TransportEndpoint& endpoint : analysis_.endpoints) {
      const Lateral<const double*> area{
          select_non_empty(endpoint.input.face_area.x, analysis_.geometry.face_area.x).data(),
          select_non_empty(endpoint.input.face_area.y, analysis_.geometry.face_area.y).data()};
      const auto get_transport = [&](Axis axis, int cell) {
        return endpoint.flow[axis][cell] * (has_transports ? 1 : area[axis][cell]);
      };
      for_each_cell(layout_, column_, [&](int cell, int west, int south) {
        const int n = cell - column_.first_cell;
        const double inverse_volume = 1 / get_min_volume(n);
        const double diffusion =
            ((area.x[west] * face_factors[0] + area.x[cell] * face_factors[1]) +
             (area.y[south] * face_factors[2] + area.y[cell] * face_factors[3])) *
            inverse_volume;
        visit(n, RateTerms{
                     {n >= closed_count_ ? std::max(0.0, -endpoint.inflow[first_open + n]) : 0,
                      std::max(0.0, -get_transport(Axis::x, west)),
                      std::max(0.0, get_transport(Axis::x, cell)),
                      std::max(0.0, -get_transport(Axis::y, south)),
                      std::max(0.0, get_transport(Axis::y, cell)),
                      std::max(0.0, -endpoint.downward[cell - 1]),
                      std::max(0.0, endpoint.downward[cell])},
                     inverse_volume,
                     advection_factor,
                     is_bilaplacian ? 2 * mixing_coefficient * diffusion * diffusion : diffusion});
      });
    }
  }

  const StabilityAnalysis& analysis_;
  const WetCellLayout& layout_;
  const ColumnSegment& column_;
  std::array<const double*, 2> volumes_; ///< at both endpoints, from the top cell on
  int closed_count_;                     ///< the cells above those with an open boundary
  std::array<double, exec::Tiling::max_levels> rates_; ///< maxima over the endpoints, in 1/s
  std::bitset<exec::Tiling::max_levels> is_paired_;    ///< whether a cell takes part in a loan
};

/// The cell with the highest rate so far; among equal ones, that of the first column of the mesh.
struct LimitingCell {
  double rate = 0;
  std::uint64_t global_column = UINT64_MAX;
  int column_index = 0, cell_index = 0;

  void include_cell(const LimitingCell& other) {
    if (other.rate > rate || (other.rate == rate && other.global_column < global_column))
      *this = other;
  }
};

} // namespace

StabilityLimit StabilityAnalysis::compute_limit(parallel::Communicator& ranks,
                                                int thread_count) const {
  const WetCellLayout& layout = geometry.layout;
  // The other schemes compute as OGSTM does.
  const bool allows_loans = setup.config.advection.is_monotone() &&
                            setup.config.mixing.scheme != LateralMixingScheme::bilaplacian;
  std::vector<double> rates_without_loans(
      layout.owned.segments.size()); // the maximum of each column
  LimitingCell limiting;
#pragma omp parallel num_threads(thread_count)
  {
    LimitingCell thread_limiting;
    std::vector<VolumeLoan> loans;
#pragma omp for schedule(dynamic, 256) nowait
    for (const ColumnSegment& column : layout.owned.segments) {
      ColumnRates rates(*this, column);
      rates_without_loans[column.column_index] = rates.get_rate(rates.find_limiting_cell());
      if (rates_without_loans[column.column_index] < thread_limiting.rate) continue;
      loans.clear();
      if (allows_loans) rates.add_loans(0, loans);
      const int n = rates.find_limiting_cell();
      thread_limiting.include_cell({rates.get_rate(n),
                                    static_cast<std::uint64_t>(exec::get_linear_index(
                                        layout.mesh.get_shape(), {column.i, column.j, 0})),
                                    column.column_index, n});
    }
#pragma omp critical
    limiting.include_cell(thread_limiting);
  }

  StabilityLimit limit{.rate = ranks.all_reduce_value(limiting.rate, ReduceOp::max)};
  if (limit.rate == 0) return limit;
  for (const ColumnSegment& column : layout.owned.segments)
    if (rates_without_loans[column.column_index] > limit.rate)
      ColumnRates(*this, column).add_loans(limit.rate, limit.loans);

  const std::uint64_t local_column =
      limiting.rate == limit.rate ? limiting.global_column : UINT64_MAX;
  const std::string cell = ranks.all_reduce_value(local_column, ReduceOp::min) == local_column
                               ? ColumnRates(*this, layout.owned.segments[limiting.column_index])
                                     .describe_cell(limiting.cell_index)
                               : "";
  limit.description = fmt::format("the stability limit is {:.6g} s, set by the cell at {}",
                                  1 / limit.rate, fmt::join(ranks.gather(cell), ""));
  if (const auto count = ranks.all_reduce_value<std::uint64_t>(limit.loans.size(), ReduceOp::sum);
      count > 0)
    limit.description += fmt::format("; {} thin cell{} may borrow volume to keep within it", count,
                                     count == 1 ? "" : "s");
  return limit;
}

} // namespace barocline::ocean
