#include "box_kernels.hpp"
#include "download.hpp"
#include "support/draw_integer.hpp"
#include "support/support.hpp"

#include <random>

namespace barocline::test {
namespace {

using exec::Box, exec::InBox, exec::Index3;

// The contracts accept the kernels of their schedule, and reject incomplete ones.
static_assert(exec::CellKernel<AddCellStencil> && !exec::SiteKernel<AddCellStencil>);
static_assert(exec::SiteKernel<AddSiteStencil<float>> && !exec::FaceKernel<AddSiteStencil<float>>);
static_assert(exec::FaceKernel<AddFluxDivergence<float>> &&
              !exec::CellKernel<AddFluxDivergence<float>>);

TEST(SplitInterior, PartitionsTheBoxWithAMaximalInterior) {
  EXPECT_TRUE(rc::check([] {
    const Box box{{draw_integer(-3, 3), 2, 5},
                  {draw_integer(0, 9), draw_integer(1, 9), draw_integer(1, 9)}};
    const Index3 radius{draw_integer(0, 3), draw_integer(0, 3), draw_integer(0, 3)};
    const exec::RegionSplit split = exec::split_interior(box, radius);
    std::size_t cell_count = split.interior.size();
    for (const Box& boundary : split.boundaries) cell_count += boundary.size();
    RC_ASSERT(cell_count == box.size());
    for (std::int64_t n = 0; n < volume(box.cells); ++n) {
      const Box cell{box.get_cell(n), {1, 1, 1}};
      const auto contains_cell = [&](const Box& region) {
        return intersect_boxes(region, cell).size() == 1;
      };
      const Box stencil{cell.start - radius, cell.cells + radius * 2};
      const bool is_interior = intersect_boxes(stencil, box).size() == stencil.size();
      RC_ASSERT(contains_cell(split.interior) == is_interior);
      RC_ASSERT(std::ranges::count_if(split.boundaries, contains_cell) == (is_interior ? 0 : 1));
    }
  }));
}

/// Compares whole buffers, so that a store outside the launch box is detected too.
template <class Kernel> void check_split_launch(exec::Device& device) {
  using Real = typename Kernel::Real;
  const Index3 cells{draw_integer(1, 90), draw_integer(1, 21), draw_integer(1, 9)};
  const auto layout = exec::Layout::padded(cells, {3, 3, 3}, sizeof(Real));
  std::mt19937 random(draw_integer(0, 1000));
  std::vector<Real> expected(layout.size());
  for (Real& value : expected) value = static_cast<Real>(1 + random() % 1000) / 7;
  const exec::Buffer<Real> input(device, expected), single_output(device, expected),
      split_output(device, expected);
  const int split_level = draw_integer(0, cells.z);
  Kernel kernel{{cells,
                 layout,
                 {0, split_level},
                 {draw_integer(split_level, cells.z), cells.z},
                 input.data() + layout.origin,
                 single_output.data() + layout.origin}};
  device.run(kernel);
  const std::vector<Real> single_launch = download_buffer(device, single_output, expected.size());
  kernel.output = split_output.data() + layout.origin;

  const auto launch_box = [&](const Box& box, exec::Stream& stream) {
    device.run(InBox{kernel, box}, stream);
    for (std::int64_t n = 0; n < volume(box.cells); ++n) {
      const std::int64_t index = layout.origin + layout.offset(box.get_cell(n));
      expected[index] = single_launch[index];
    }
  };
  const Index3 radius{draw_integer(0, *rc::gen::element(3, 40)), draw_integer(0, 3),
                      draw_integer(0, 3)};
  const exec::RegionSplit split = exec::split_interior({{}, cells}, radius);
  launch_box(split.interior, device.get_default_stream());
  const bool is_interior_identical =
      download_buffer(device, split_output, expected.size()) == expected;
  RC_ASSERT(is_interior_identical);
  const auto stream = device.make_stream();
  for (const Box& boundary : split.boundaries) launch_box(boundary, *stream);
  device.run(InBox{kernel, Box{{-5, 0, 0}, {5, cells.y, cells.z}}}, *stream); // outside the domain
  stream->synchronise();
  const bool is_result_identical =
      download_buffer(device, split_output, expected.size()) == expected;
  RC_ASSERT(is_result_identical);
}

TEST_ON_EVERY_TARGET(LaunchBoxes);

TEST_P(LaunchBoxes, InteriorAndBoundariesAreBitwiseIdenticalToOneLaunch) {
  EXPECT_TRUE(rc::check([&] { check_split_launch<AddCellStencil>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_split_launch<AddSiteStencil<float>>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_split_launch<AddSiteStencil<double>>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_split_launch<AddFluxDivergence<float>>(get_device()); }));
  EXPECT_TRUE(rc::check([&] { check_split_launch<AddFluxDivergence<double>>(get_device()); }));
}

TEST_ON_BOTH_BACK_ENDS(DeviceStreams);

TEST_P(DeviceStreams, AreOrderedByEvents) {
  exec::Device& device = get_device();
  const Index3 cells{64, 32, 16};
  const auto layout = exec::Layout::padded(cells, {1, 1, 1}, sizeof(double));
  const exec::Buffer input(device, Values(layout.size(), 3)), sum(device, Values(layout.size())),
      result(device, Values(layout.size()));
  const auto add_third = [&](const exec::Buffer<double>& source,
                             const exec::Buffer<double>& destination, exec::Stream& stream) {
    device.run(AddCellStencil{{cells,
                               layout,
                               {},
                               {},
                               source.data() + layout.origin,
                               destination.data() + layout.origin}},
               stream);
  };
  const auto producer = device.make_stream(), consumer = device.make_stream();
  const auto event = device.make_event();
  for (int launch = 0; launch < 90; ++launch) add_third(input, sum, *producer);
  producer->record_event(*event);
  consumer->wait_for_event(*event);
  add_third(sum, result, *consumer);
  consumer->record_event(*event);
  event->synchronise();
  EXPECT_EQ(
      download_buffer(device, result, layout.size())[layout.origin + layout.offset({5, 5, 5})], 30);
}

} // namespace
} // namespace barocline::test
