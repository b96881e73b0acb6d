// What a self-contained wheel cannot take from the build machine's shared libraries, since those
// need a newer C or C++ library than the wheel's platform tag allows.

#define TOML_IMPLEMENTATION
#include <toml++/toml.h>

#include <fmt/format-inl.h>
#include <locale>

namespace fmt::detail {
template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl<char>(locale_ref) -> char;
} // namespace fmt::detail

/// Declared by the headers of glibc 2.32 and later. With 0, reference counts are always atomic.
char __libc_single_threaded = 0; // NOLINT(bugprone-reserved-identifier)

// The headers of glibc 2.38 and later redirect these functions to variants that also accept `0b`.
#define FORWARD_TO_C17(Result, name)                                                               \
  extern "C" Result c17_##name(const char*, char**, int) __asm__(#name);                           \
  extern "C" Result __isoc23_##name(const char* text, char** end, int base) {                      \
    return c17_##name(text, end, base);                                                            \
  }
FORWARD_TO_C17(long, strtol)
FORWARD_TO_C17(long long, strtoll)
FORWARD_TO_C17(unsigned long, strtoul)
FORWARD_TO_C17(unsigned long long, strtoull)
