#include "support/support.hpp"
#include <barocline/numerics/random.hpp>

#include <numeric>

namespace barocline::test {
namespace {

// Reference values from Random123 1.14. Stored cases are reproducible only while these are
// unchanged.
TEST(Noise, MatchesPhilox) {
  EXPECT_EQ(numerics::generate_uniform_noise(0, 0, 0, 0), -0x1.9d8172a8p-3);
  EXPECT_EQ(numerics::generate_uniform_noise(7, 3, 123456, 0x123456789abc), -0x1.78016b78p-3);
  EXPECT_EQ(numerics::generate_uniform_noise(UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT64_MAX),
            0x1.bb00e092p-1);
}

TEST_ON_BOTH_BACK_ENDS(Field);

TEST_P(Field, RoundTripsAndCountsTransferredBytes) {
  for (const exec::Index3 cells : {exec::Index3{3, 1, 100'000}, {130, 70, 61}}) {
    numerics::Field<float> field(get_device(),
                                 exec::Layout::padded(cells, {2, 2, 2}, sizeof(float)), {5, 6, 7});
    ASSERT_GT(numerics::slabs_of(field.view().part()).size(), 1);
    const exec::TransferCounts before = get_device().get_transfer_counts();
    Values sent;
    for (const exec::Box& slab : numerics::slabs_of(field.view().part())) {
      Values values(slab.size());
      std::ranges::iota(values, std::ssize(sent));
      field.assign(slab, values);
      sent.insert(sent.end(), values.begin(), values.end());
    }
    std::vector<float> received(sent.size());
    field.view().download(field.view().part(), received.data());
    EXPECT_EQ(compute_max_difference({received.begin(), received.end()}, sent), 0);

    const std::uint64_t bytes = get_device().is_gpu() ? volume(cells) * sizeof(float) : 0;
    EXPECT_EQ(get_device().get_transfer_counts().to_device - before.to_device, bytes);
    EXPECT_EQ(get_device().get_transfer_counts().to_host - before.to_host, bytes);
  }
}

} // namespace
} // namespace barocline::test
