#include "download.hpp"
#include "kernels.hpp"
#include "support/draw_integer.hpp"
#include "support/support.hpp"
#include <barocline/exec/schedules/over_lines/contract.hpp>
#include <barocline/parallel/reduce.hpp>

#include <random>

namespace barocline::test {
namespace {

using exec::Axis, exec::BoundaryType, exec::Index3, exec::Layout, exec::AxisRange;

TEST_ON_EVERY_TARGET(Schedules);

/// The untiled reference implementation of OverLines for one line.
template <class Real>
void advance_reference_line(const AxisRange& span, int rounds, const Real* source,
                            Real* destination, Real* last_flux, std::int64_t stride) {
  std::map<int, Real> current;
  for (int i = span.first; i < span.last; ++i) current[i] = source[i * stride];
  const auto get_value = [&](int i) { return current.at(span.get_cell(i)); };
  const auto compute_flux = [&](int i, int for_above) {
    const int face = span.get_face(i);
    if (span.is_near_boundary(face)) return static_cast<Real>(face % 3 + for_above);
    return compute_asymmetric_flux(get_value(i - 2), get_value(i - 1), get_value(i),
                                   get_value(i + 1));
  };
  for (int round = 0; round < rounds; ++round) {
    const auto initial = current;
    for (int stage = 0; stage < 3; ++stage) {
      auto next = initial;
      for (auto& [i, value] : next)
        value += compute_flux(i, 1) - compute_flux(i + 1, 0) + static_cast<Real>(round + stage);
      for (int i = span.begin; i < span.end; ++i) last_flux[i * stride] = compute_flux(i + 1, 0);
      current = next;
    }
  }
  for (int i = span.begin; i < span.end; ++i) destination[i * stride] = current[i];
}

template <class Real, Axis axis> void check_line_sweep(exec::Device& device) {
  const BoundaryType boundary_type =
      *rc::gen::element(BoundaryType::periodic, BoundaryType::seam, BoundaryType::closed);
  const int rounds = draw_integer(1, exec::max_rounds);
  const int halo_width = 6 * rounds;
  const bool is_subdomain = draw_integer(0, 1) == 1;
  Index3 cells{draw_integer(1, 19), draw_integer(1, 3), draw_integer(1, 3)};
  cells[axis] =
      draw_integer(is_subdomain ? halo_width : (boundary_type == BoundaryType::periodic ? 1 : 4),
                   *rc::gen::element(20, 200, 1000));
  Index3 halo{draw_integer(0, 1), draw_integer(0, 1), draw_integer(0, 1)};
  halo[axis] = is_subdomain ? halo_width : 0;
  const auto draw_neighbour_extent = [&] {
    return is_subdomain ? *rc::gen::element(0, halo_width, 50) : 0;
  };
  const int offset = draw_neighbour_extent();
  const Layout layout = Layout::padded(cells, halo, sizeof(Real));
  AxisRange span = AxisRange::from_layout(layout, axis, boundary_type, offset,
                                          offset + cells[axis] + draw_neighbour_extent());
  if (draw_integer(0, 1) == 1) {
    span.begin = draw_integer(0, span.cells - 1);
    span.end = draw_integer(span.begin + 1, span.cells);
  }

  std::mt19937 random(draw_integer(0, 1000));
  std::vector<Real> input(layout.size());
  for (Real& value : input) value = static_cast<Real>(random() % 3);
  std::vector<Real> expected(layout.size(), -7);
  std::vector<Real> expected_flux = expected;
  const exec::Buffer<Real> source(device, input);
  const exec::Buffer<Real> destination(device, expected);
  const exec::Buffer<Real> last_flux(device, expected);
  for (std::int64_t line = 0; line < volume(cells) / cells[axis]; ++line) {
    const std::int64_t index =
        layout.origin + layout.offset(exec::get_line_start<axis>(cells, line));
    advance_reference_line(span, rounds, &input[index], &expected[index], &expected_flux[index],
                           layout.get_stride(axis));
  }

  device.run(AsymmetricSweep<Real, axis>{layout,
                                         span,
                                         rounds,
                                         {source.data() + layout.origin},
                                         {destination.data() + layout.origin},
                                         last_flux.data() + layout.origin});
  // Whole buffers are compared, so that a store into the halo or the padding is detected too.
  const bool is_state_equal = download_buffer(device, destination, expected.size()) == expected;
  const bool is_flux_equal = download_buffer(device, last_flux, expected.size()) == expected_flux;
  RC_ASSERT(is_state_equal);
  RC_ASSERT(is_flux_equal);
}

TEST_P(Schedules, LinesMatchTheReferenceForAnyShapeAndBoundary) {
  EXPECT_TRUE(rc::check([&] { check_line_sweep<double, Axis::x>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_line_sweep<double, Axis::y>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_line_sweep<double, Axis::z>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_line_sweep<float, Axis::x>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_line_sweep<float, Axis::z>(get_device()); }));
}

exec::Totals<double, 1, 2> compute_sum_and_extremes(exec::Device& device,
                                                    const numerics::Field<double>& field) {
  const Layout& layout = field.view().layout;
  return parallel::reduce({get_serial_communicator(), device, {{layout.cells}, {1, 1, 1}, 0}},
                          SumAndExtremes{{}, layout, field.data()});
}

TEST_P(Schedules, SumIsIndependentOfSummandOrder) {
  std::mt19937 random(1);
  Values terms{3e-9};
  while (terms.size() < 6001) {
    terms.push_back(
        std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 30) - 30));
    terms.push_back(-terms.back());
  }
  numerics::Field<double> field(get_device(), Layout::padded({353, 1, 17}, {}, sizeof(double)));
  for (int trial = 0; trial < 5; ++trial) {
    std::ranges::shuffle(terms, random);
    field.assign(field.view().part(), terms);
    EXPECT_NEAR(compute_sum_and_extremes(get_device(), field).sums[0], 3e-9, 1e-24);
  }
}

TEST_P(Schedules, EveryCellIsVisitedAndCountedOnce) {
  EXPECT_TRUE(rc::check([&] {
    const Index3 cells{draw_integer(1, 600), draw_integer(1, 40), draw_integer(1, 40)};
    const numerics::Field<double> field(
        get_device(), Layout::padded(cells, {draw_integer(0, 2), 1, 0}, sizeof(double)));
    get_device().run(StoreCellIndices{cells, field.view().layout, field.data()});
    const auto totals = compute_sum_and_extremes(get_device(), field);
    const auto count = static_cast<double>(volume(cells));
    RC_ASSERT(totals.sums[0] == count * (count + 1) / 2);
    RC_ASSERT(totals.maxima[0] == count);
    RC_ASSERT(totals.maxima[1] == -1);
  }));
}

TEST(Layout, OffsetsDoNotOverflow32Bits) {
  const Layout layout = Layout::padded({2000, 1500, 1000}, {}, sizeof(float));
  EXPECT_EQ(layout.offset({1999, 1499, 999}), 1999 + 2000LL * (1499 + 1501LL * 999));
  EXPECT_GT(layout.size(), 3'000'000'000);
}

} // namespace
} // namespace barocline::test
