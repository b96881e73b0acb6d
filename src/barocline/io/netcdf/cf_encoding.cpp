// The attributes that map stored numbers to values: CF sections 2.5.1 and 8.1, and `_Unsigned`.

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>
#include <barocline/io/netcdf/netcdf.hpp>

#include <fmt/format.h>
#include <limits>
#include <map>
#include <netcdf.h>

namespace barocline::io {
namespace {

struct NumericType {
  int bit_count = 0; ///< 0 for floating point
  bool is_signed = true;
  /// The value of cells that were never written. Bytes have none, as all their values are in use.
  double default_fill = NAN;
};

NumericType describe_type(nc_type type) {
  static const std::map<nc_type, NumericType> types{
      {NC_BYTE, {8, true}},
      {NC_UBYTE, {8, false}},
      {NC_SHORT, {16, true, NC_FILL_SHORT}},
      {NC_USHORT, {16, false, NC_FILL_USHORT}},
      {NC_INT, {32, true, NC_FILL_INT}},
      {NC_UINT, {32, false, NC_FILL_UINT}},
      {NC_INT64, {64, true, static_cast<double>(NC_FILL_INT64)}},
      {NC_UINT64, {64, false, static_cast<double>(NC_FILL_UINT64)}},
      {NC_FLOAT, {0, true, NC_FILL_FLOAT}},
      {NC_DOUBLE, {0, true, NC_FILL_DOUBLE}}};
  const auto found = types.find(type);
  return found == types.end() ? NumericType{} : found->second;
}

/// The doubles that an attribute can mean in a floating-point variable, when either has been
/// converted between single and double precision: -999.9 and -999.9f are the same sentinel.
std::vector<double> list_precision_variants(double number) {
  if (!(std::abs(number) <= std::numeric_limits<float>::max())) return {number};
  const auto single = static_cast<float>(number);
  const double other =
      single == number ? parse_number<double>(fmt::format("{}", single)).value_or(number) : single;
  return other == number ? std::vector{number} : std::vector{number, other};
}

void set_signedness(Encoding& encoding, const NumericType& type, std::string_view is_unsigned) {
  if (type.bit_count == 0 || is_unsigned != (type.is_signed ? "true" : "false")) return;
  encoding.modulus = std::ldexp(1.0, type.bit_count);
  encoding.wrap_min = type.is_signed ? 0 : -encoding.modulus / 2;
}

double pack_value(const Encoding& encoding, double value) {
  return (value - encoding.offset) / encoding.scale;
}

void add_missing_value(Encoding& encoding, const NumericType& type, double number) {
  if (type.bit_count == 0) {
    encoding.missing.append_range(list_precision_variants(number));
    return;
  }
  // A sentinel that the integer type cannot store is in unpacked units.
  const bool is_packed =
      number == std::round(number) && std::abs(number) <= std::ldexp(1.0, type.bit_count);
  const double packed =
      is_packed ? encoding.apply_signedness(number) : pack_value(encoding, number);
  if (std::abs(packed - std::round(packed)) < 0.01) encoding.missing.push_back(std::round(packed));
}

/// Narrows the valid range by a lower or an upper limit. CF gives limits in the packed type, so a
/// floating-point limit of packed integers is in unpacked units, as in the NCEP reanalyses.
void add_valid_limit(Encoding& encoding, const NumericType& type, nc_type limit_type, double limit,
                     bool is_upper) {
  std::vector<double> variants{encoding.apply_signedness(limit)};
  if (type.bit_count == 0) {
    variants = list_precision_variants(limit);
  } else if (describe_type(limit_type).bit_count == 0 &&
             (encoding.scale != 1 || encoding.offset != 0)) {
    variants = {std::round(pack_value(encoding, limit))};
    is_upper = is_upper != (encoding.scale < 0);
  }
  if (is_upper) encoding.valid_max = std::min(encoding.valid_max, std::ranges::max(variants));
  else encoding.valid_min = std::max(encoding.valid_min, std::ranges::min(variants));
}

} // namespace

Encoding NetcdfFile::read_encoding(int variable, bool applies_valid_range) const {
  const auto lock = lock_library();
  const auto reject = [&](std::string_view problem) {
    throw InputError(
        fmt::format("{} in {}: {}", get_variable_name(variable), path_.string(), problem));
  };
  nc_type type_id = NC_NAT;
  check(nc_inq_vartype(id_, variable, &type_id));
  const NumericType type = describe_type(type_id);

  Encoding encoding{.scale = find_number_attribute(variable, "scale_factor").value_or(1),
                    .offset = find_number_attribute(variable, "add_offset").value_or(0)};
  if (!std::isfinite(encoding.scale) || !std::isfinite(encoding.offset))
    reject(fmt::format("expected a finite scale_factor and add_offset, got {} and {}",
                       encoding.scale, encoding.offset));
  set_signedness(encoding, type, to_lower_case(find_text(variable, "_Unsigned")));

  for (const char* name : {"_FillValue", "missing_value"})
    for (const double number : get_numbers_attribute(variable, name))
      add_missing_value(encoding, type, number);
  // An integer default fill is a valid value once `_FillValue` or `_Unsigned` replaces it.
  if (!std::isnan(type.default_fill) &&
      (type.bit_count == 0 || (encoding.modulus == 0 && !has_attribute(variable, "_FillValue"))))
    encoding.missing.push_back(type.default_fill);
  if (!applies_valid_range) return encoding;

  const std::vector<double> range = get_numbers_attribute(variable, "valid_range");
  if (!range.empty() && range.size() != 2)
    reject(fmt::format("expected 2 numbers in valid_range, got {}", range.size()));
  for (const bool is_upper : {false, true}) {
    const char* single_name = is_upper ? "valid_max" : "valid_min";
    const char* name = range.empty() ? single_name : "valid_range";
    if (const std::vector<double> limits = get_numbers_attribute(variable, name); !limits.empty())
      add_valid_limit(encoding, type, get_attribute_type(variable, name),
                      is_upper ? limits.back() : limits.front(), is_upper);
  }
  if (encoding.valid_min > encoding.valid_max)
    reject(fmt::format("expected a valid range with minimum <= maximum, got {} to {}",
                       encoding.valid_min, encoding.valid_max));
  return encoding;
}

std::vector<double> NetcdfFile::decode_all(int variable) const {
  std::vector<double> values = read_all(variable);
  const Encoding variable_encoding = read_encoding(variable, false);
  for (double& value : values) value = variable_encoding.decode(value);
  return values;
}

} // namespace barocline::io
