#pragma once

#include <barocline/core/values.hpp>

#include <array>
#include <cstdint>

namespace barocline::numerics {

/// A uniform deviate in (-1, 1) that depends only on its arguments, and so not on ranks or threads.
/// It is the first output word of Philox4x32-10; conda-forge does not package Random123.
BAROCLINE_INLINE double generate_uniform_noise(std::uint32_t seed, std::uint32_t stream,
                                               std::uint64_t step, std::uint64_t cell) {
  const auto get_low_word = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
  std::array words{get_low_word(cell), get_low_word(cell >> 32), get_low_word(step),
                   get_low_word(step >> 32)};
  for (int round = 0; round < 10; ++round, seed += 0x9e3779b9, stream += 0xbb67ae85) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
    words = {get_low_word(second >> 32) ^ words[1] ^ seed, get_low_word(second),
             get_low_word(first >> 32) ^ words[3] ^ stream, get_low_word(first)};
  }
  return (words[0] + 0.5) * 0x1p-31 - 1;
}

} // namespace barocline::numerics
