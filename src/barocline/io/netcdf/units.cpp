#include <barocline/io/netcdf/units.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/core/text.hpp>

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <regex>
#include <set>

namespace barocline::io {
namespace {

constexpr std::size_t max_unit_length = 256;

/// A unit in UDUNITS' syntax, and the words that were removed to obtain it.
struct ParsedUnit {
  std::string text;
  std::string substance;               ///< such as "n" for "mmol N/m3"
  std::set<std::string> unknown_words; ///< such as "cells" for "cells/m3"
};

/// Replaces each run of letters by `transform(word)`, apart from the exponent of a number.
template <class Transform>
std::string transform_words(const std::string& text, const Transform& transform) {
  static const std::regex token(R"(\d[eE][-+]?\d+|((?:[A-Za-z_]|µ|μ)+))");
  std::string result;
  auto position = text.begin();
  for (std::sregex_iterator match(text.begin(), text.end(), token), end; match != end; ++match) {
    result.append(position, (*match)[0].first);
    result += (*match)[1].matched ? transform(match->str()) : match->str();
    position = (*match)[0].second;
  }
  return result.append(position, text.end());
}

/// Removes the substance that follows an amount or a mass, where UDUNITS would read N as newton
/// and C as coulomb, and returns its canonical name.
std::string extract_substance(std::string& text) {
  static const std::string substance =
      R"([Cc]hl(?:orophyll)?(?:[-_ ]?a)?|photons?|quanta|eq|carbon|nitrogen|phosphorus|oxygen|)"
      R"((?!(?:K|W|J|L|Pa|M\d?)\b)[A-Z][A-Za-z0-9]*)";
  static const std::regex pattern(
      R"((^|[^A-Za-z])((?:[kmunp]|µ|μ|kilo|milli|micro|nano)?(?:(mol(?:es?)?)|g|grams?))[-_ ]?)" +
      fmt::format(R"((?:\(({0})\)|({0}))(?![\w^]|-\d))", substance));
  static const std::map<std::string, std::string> synonyms{
      {"carbon", "c"}, {"nitrogen", "n"}, {"phosphorus", "p"}, {"oxygen", "o2"}};
  // One mole of these contains one mole of the element.
  static const std::map<std::string, std::string> elements{
      {"no3", "n"}, {"no2", "n"}, {"nh4", "n"},   {"po4", "p"},
      {"co2", "c"}, {"dic", "c"}, {"sio4", "si"}, {"sio2", "si"}};
  std::smatch match;
  if (!std::regex_search(text, match, pattern)) return {};
  std::string name = to_lower_case(match.str(4) + match.str(5));
  if (name.starts_with("chl")) name = "chl";
  if (synonyms.contains(name)) name = synonyms.at(name);
  if (match[3].matched && elements.contains(name)) name = elements.at(name);
  text = std::regex_replace(text, pattern, "$1$2");
  return name;
}

/// Rewrites common spellings that UDUNITS rejects or reads as another unit.
std::string replace_spellings(std::string text) {
  constexpr auto any_case = std::regex::ECMAScript | std::regex::icase;
  static const std::vector<std::pair<std::regex, const char*>> rules{
      {std::regex(R"([{}$\[\]])"), ""},
      {std::regex(R"(\s+|·)"), " "},
      {std::regex("_per_"), " per "},
      {std::regex("⁻"), "-"},
      {std::regex("¹"), "1"},
      {std::regex("²"), "2"},
      {std::regex("³"), "3"},
      {std::regex("^\xb0"), "°"}, // Latin-1
      {std::regex(R"((\bdeg(ree)?s?|°|º|\bo)[ _.]*(c|celsius|centigrade)\b)", any_case), "degC"},
      {std::regex(R"((\bdeg(ree)?s?|°)[ _.]*(k|kelvin)\b)", any_case), "K"},
      {std::regex(R"(\bpss-?78\b)", any_case), "psu"},
      {std::regex(R"(\bKm(?=/s| ?s\^?-1))"), "K m"},
      {std::regex(R"(\b(c?m(?:\^?-?\d)?|K)(s\^?-\d))"), "$1 $2"},
      {std::regex(R"((W|g|mol)(m\^?-\d))"), "$1 $2"},
      {std::regex(R"(#)"), "count"},
      {std::regex(R"(^/)"), "1/"}};
  static const std::map<std::string, std::string> words{{"C", "degC"},
                                                        {"M", "m"},
                                                        {"S", "s"},
                                                        {"w", "W"},
                                                        {"deg", "degree"},
                                                        {"hrs", "hr"},
                                                        {"mins", "min"},
                                                        {"Sv", "sverdrup"},
                                                        {"psu", "(1e-3)"},
                                                        {"PSU", "(1e-3)"},
                                                        {"mM", "(mmol/L)"},
                                                        {"uM", "(umol/L)"},
                                                        {"µM", "(umol/L)"},
                                                        {"μM", "(umol/L)"},
                                                        {"nM", "(nmol/L)"},
                                                        {"meq", "mmol"},
                                                        {"ueq", "umol"},
                                                        {"fraction", "count"},
                                                        {"unitless", "count"},
                                                        {"dimensionless", "count"},
                                                        {"nondimensional", "count"}};
  for (const auto& [pattern, replacement] : rules)
    text = std::regex_replace(text, pattern, replacement);
  return transform_words(
      text, [](const std::string& word) { return words.contains(word) ? words.at(word) : word; });
}

ParsedUnit parse_unit(std::string_view unit) {
  if (unit.size() > max_unit_length)
    throw InputError(fmt::format("expected units of at most {} characters, got {}", max_unit_length,
                                 unit.size()));
  ParsedUnit parsed{std::string(trim(unit)), {}, {}};
  parsed.substance = extract_substance(parsed.text);
  parsed.text = transform_words(replace_spellings(parsed.text), [&](const std::string& word) {
    if (to_lower_case(word) == "per" || is_udunits_unit(word)) return word;
    parsed.unknown_words.insert(to_lower_case(word));
    return std::string("count");
  });
  return parsed;
}

bool is_convertible_word(const std::string& word, const char* unit) {
  return find_udunits_conversion(word, unit).has_value();
}

/// Whether a unit consists of lengths and times alone, as "cm/s" does and "1e-3 m/s" does not.
bool is_kinematic(const ParsedUnit& unit) {
  static const std::regex numeric_factor(R"(\d[eE][-+]?\d|0\.\d)");
  bool result = !std::regex_search(unit.text, numeric_factor);
  transform_words(unit.text, [&](const std::string& word) {
    result = result &&
             (word == "per" || is_convertible_word(word, "m") || is_convertible_word(word, "s"));
    return word;
  });
  return result;
}

/// For a flux or source of a tracer whose unit is not declared: converts the time to seconds, and
/// takes the rest as the tracer's unit. Empty if the lengths in a flux make that ambiguous.
std::optional<UnitConversion> find_rate_conversion(const ParsedUnit& unit, bool is_flux) {
  bool is_ambiguous = false;
  const std::string per_second = transform_words(unit.text, [&](const std::string& word) {
    const auto length = find_udunits_conversion(word, "m");
    is_ambiguous = is_ambiguous || (is_flux && length && length->scale != 1);
    return is_convertible_word(word, "s") ? "s" : word;
  });
  if (is_ambiguous) return {};
  if (per_second == unit.text) return UnitConversion{};
  return find_udunits_conversion(unit.text, per_second);
}

std::optional<UnitConversion> find_tracer_conversion(const ExpectedUnit& expected,
                                                     std::string_view file_unit) {
  if (!is_physical_unit(file_unit)) return UnitConversion{};
  if (expected.tracer_unit.empty() && !expected.initial_unit.empty())
    if (const auto conversion = find_tracer_conversion(
            {.unit = expected.unit, .tracer_unit = expected.initial_unit}, file_unit))
      return conversion;
  if (expected.unit.empty())
    return expected.tracer_unit.empty() ? UnitConversion{}
                                        : find_conversion(file_unit, expected.tracer_unit);
  const ParsedUnit parsed = parse_unit(file_unit);
  if (const auto conversion = find_conversion(file_unit, expected.unit);
      conversion && is_kinematic(parsed))
    return conversion;
  if (expected.tracer_unit.empty())
    return find_rate_conversion(parsed, !find_conversion(expected.unit, "1/s"));
  return find_conversion(file_unit, fmt::format("({}) ({})", expected.tracer_unit, expected.unit));
}

} // namespace

bool is_unspecified_unit(std::string_view unit) {
  constexpr std::array<std::string_view, 9> placeholders{"",    "-", "--",      "[-]", "(-)",
                                                         "n/a", "?", "unknown", "none"};
  return std::ranges::contains(placeholders, to_lower_case(trim(unit)));
}

std::optional<UnitConversion> find_conversion(std::string_view from, std::string_view to) {
  if (from == to) return UnitConversion{};
  const ParsedUnit source = parse_unit(from);
  const ParsedUnit target = parse_unit(to);
  if (source.unknown_words != target.unknown_words ||
      (!source.substance.empty() && !target.substance.empty() &&
       source.substance != target.substance))
    return {};
  // UDUNITS' ppt is parts per trillion, but paired with a salinity it is parts per thousand.
  for (const auto& [first, second] :
       {std::pair{source.text, target.text}, {target.text, source.text}})
    if (first == "ppt" && find_udunits_conversion(second, "1e-3") == UnitConversion{})
      return UnitConversion{};
  return find_udunits_conversion(source.text, target.text);
}

UnitConversion ExpectedUnit::get_conversion(std::string_view file_unit) const {
  if (is_unspecified_unit(file_unit)) return {};
  if (!is_tracer_field && unit.empty())
    return find_conversion(file_unit, "1").value_or(UnitConversion{});
  if (const auto conversion = is_tracer_field ? find_tracer_conversion(*this, file_unit)
                                              : find_conversion(file_unit, unit))
    return {conversion->scale, is_difference ? 0 : conversion->offset};
  if (is_tracer_field && density > 0 &&
      (file_unit.contains("kg") || file_unit.contains("kilogram")))
    if (const auto conversion =
            find_tracer_conversion(*this, fmt::format("({}) ({} kg/m3)", file_unit, density)))
      return *conversion;

  std::string description = fmt::format("\"{}\"", unit);
  if (is_tracer_field)
    description = (tracer_unit.empty() ? "the tracer's unit"
                                       : fmt::format("\"{}\" ({})", tracer_unit, tracer_unit_key)) +
                  (unit.empty() ? "" : " times " + description);
  throw InputError(fmt::format(
      "expected units convertible to {}, got \"{}\"{}", description, file_unit,
      tracer_unit.empty() && !tracer_unit_key.empty() ? "; set " + tracer_unit_key : ""));
}

} // namespace barocline::io
