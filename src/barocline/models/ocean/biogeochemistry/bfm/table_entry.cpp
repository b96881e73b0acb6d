#include <barocline/models/ocean/biogeochemistry/bfm/table_entry.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <span>

namespace barocline::ocean::bfm {

void TableEntry::assign_values(const std::vector<double>& values) const {
  for (std::size_t index = 0; index < targets.size(); ++index)
    *targets[index] = kind == ParameterKind::q10 ? std::log(values[index]) / 10 : values[index];
}

std::optional<std::string> TableEntry::find_violation(double value) const {
  const bool is_integer = kind == ParameterKind::option || kind == ParameterKind::flag;
  if (range.contains(value) && (!is_integer || value == std::floor(value))) return {};
  return io::Key{.type = is_integer ? io::Type::integer : io::Type::number, .range = range}
      .describe_constraint();
}

io::Key TableEntry::make_key() const {
  const bool is_scalar = targets.size() == 1;
  io::Type type = is_scalar ? io::Type::number : io::Type::numbers;
  std::string default_text = fmt::format("{}", fmt::join(preset, ", "));
  if (is_scalar && kind == ParameterKind::option) type = io::Type::integer;
  if (is_scalar && kind == ParameterKind::flag) {
    type = io::Type::flag;
    default_text = preset[0] != 0 ? "true" : "false";
  }
  const std::string source =
      namelist_entry.empty() ? "" : fmt::format("{} of the namelists, or else ", namelist_entry);
  return {.name = key,
          .type = type,
          .unit = std::string(unit),
          .range = range,
          .help = fmt::format("{} If not set, it is {}{}.", help, source,
                              is_scalar ? default_text : '[' + default_text + ']')};
}

void TableBuilder::begin_section(std::string_view name, std::string_view namelist_group,
                                 int row_count) {
  section_ = name;
  namelist_group_ = namelist_group;
  row_count_ = row_count;
}

void TableBuilder::add_parameter(double& target, std::string_view name,
                                 std::string_view namelist_entry, std::string_view unit,
                                 io::Range range, const std::vector<double>& preset,
                                 std::string_view help, ParameterKind kind, double omitted_value) {
  const std::string key = fmt::format("{}{}.{}", key_prefix, section_, name);
  auto entry = std::ranges::find(entries, key, &TableEntry::key);
  if (entry == entries.end())
    entry = entries.insert(entry, {key,
                                   namelist_group_,
                                   namelist_entry,
                                   unit,
                                   help,
                                   range,
                                   kind,
                                   preset,
                                   omitted_value,
                                   row_count_,
                                   {}});
  entry->targets.push_back(&target);
}

void TableBuilder::add_preferences(ZooplanktonParameters<double>& predator, int first_prey,
                                   int prey_count, std::string_view name,
                                   std::string_view namelist_entry,
                                   const std::vector<double>& preset) {
  for (double& target : std::span(predator.preferences).subspan(first_prey, prey_count))
    add_parameter(
        target, name, namelist_entry, "", io::non_negative, preset,
        "Preferences of the first predator for each prey group, then those of the second.",
        ParameterKind::preference);
}

} // namespace barocline::ocean::bfm
