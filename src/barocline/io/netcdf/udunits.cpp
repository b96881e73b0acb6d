#include <barocline/io/netcdf/udunits.hpp>

#include <cmath>
#include <cstdio>
#include <fmt/format.h>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <sys/mman.h>
#include <udunits2.h>

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions" // for the embedded files
#endif

namespace barocline::io {
namespace {

/// The files that udunits2.xml imports, in its order.
// NOLINTNEXTLINE(modernize-avoid-c-arrays): the size comes from the files
constexpr char udunits_files[] = {
#embed "udunits2-prefixes.xml" suffix(, )
#embed "udunits2-base.xml" suffix(, )
#embed "udunits2-derived.xml" suffix(, )
#embed "udunits2-accepted.xml" suffix(, )
#embed "udunits2-common.xml"
};

/// One XML document with the contents of each file's root element.
std::string merge_udunits_files() {
  constexpr std::string_view start_tag = "<unit-system>", end_tag = "</unit-system>";
  const std::string_view files(udunits_files, sizeof udunits_files);
  std::string contents;
  for (std::size_t start = 0; (start = files.find(start_tag, start)) != std::string_view::npos;) {
    start += start_tag.size();
    contents += files.substr(start, files.find(end_tag, start) - start);
  }
  return fmt::format(R"(<?xml version="1.0" encoding="US-ASCII"?>{}{}{})", start_tag, contents,
                     end_tag);
}

/// UDUNITS reads its database only from a path, so this gives it that of an in-memory file.
ut_system* load_unit_system() {
  ut_set_error_message_handler(ut_ignore);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      fdopen(memfd_create("udunits2.xml", MFD_CLOEXEC), "w"), std::fclose);
  ut_system* system = nullptr;
  if (file && std::fputs(merge_udunits_files().c_str(), file.get()) >= 0 &&
      std::fflush(file.get()) == 0)
    system = ut_read_xml(fmt::format("/proc/self/fd/{}", fileno(file.get())).c_str());
  if (system == nullptr)
    throw std::runtime_error("cannot load the embedded UDUNITS database through /proc/self/fd");
  return system;
}

/// UDUNITS is not thread-safe.
std::mutex udunits_mutex;

using UnitPointer = std::unique_ptr<ut_unit, void (*)(ut_unit*)>;

UnitPointer parse_udunits_unit(const std::string& text) {
  static const ut_system* const system = load_unit_system();
  return {ut_parse(system, text.c_str(), UT_UTF8), ut_free};
}

double convert_value(double value, ut_unit* from, ut_unit* to) {
  const std::unique_ptr<cv_converter, void (*)(cv_converter*)> converter(ut_get_converter(from, to),
                                                                         cv_free);
  return converter ? cv_convert_double(converter.get(), value) : NAN;
}

} // namespace

bool is_udunits_unit(const std::string& unit) {
  const std::scoped_lock lock(udunits_mutex);
  return parse_udunits_unit(unit) != nullptr;
}

std::optional<UnitConversion> find_udunits_conversion(const std::string& from,
                                                      const std::string& to) {
  const std::scoped_lock lock(udunits_mutex);
  const UnitPointer source = parse_udunits_unit(from);
  const UnitPointer target = parse_udunits_unit(to);
  if (!source || !target) return {};
  // The quotient has no offset. It also excludes reciprocal units, which UDUNITS would convert.
  const UnitPointer quotient(ut_divide(source.get(), target.get()), ut_free);
  const double scale = convert_value(1, quotient.get(), parse_udunits_unit("1").get());
  const double offset = convert_value(0, source.get(), target.get());
  if (!std::isfinite(scale) || !std::isfinite(offset)) return {};
  // Two spellings of one unit must leave values bitwise identical.
  return UnitConversion{std::abs(scale - 1) < 1e-14 ? 1 : scale, offset};
}

} // namespace barocline::io
