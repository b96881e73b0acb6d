#include "support/support.hpp"
#include <barocline/io/checkpoint/checksum.hpp>
#include <barocline/io/input/input_files.hpp>

#include <fstream>
#include <set>

namespace barocline::test {
namespace {

TEST(InputFiles, TailChecksumCoversEachByteAfterTheFingerprint) {
  const TemporaryDirectory directory;
  const std::string path = directory.write_file("sparse", "");
  std::filesystem::resize_file(path, io::fingerprint_bytes);
  EXPECT_EQ(io::compute_tail_checksum(path), std::nullopt);

  constexpr std::uint64_t tail_bytes = 300'001;
  std::filesystem::resize_file(path, io::fingerprint_bytes + tail_bytes);
  std::set checksums{io::compute_tail_checksum(path)};
  for (const std::uint64_t offset : {std::uint64_t{0}, tail_bytes / 2, tail_bytes - 1}) {
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary)
        .seekp(static_cast<std::streamoff>(io::fingerprint_bytes + offset))
        .put(1);
    EXPECT_TRUE(checksums.insert(io::compute_tail_checksum(path)).second) << offset;
  }
}

} // namespace
} // namespace barocline::test
