#include <barocline/config/parameter_group.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <stdexcept>
#include <utility>

namespace barocline::io {

void ParameterTraits<std::array<int, 3>>::read_value(const Case& settings, const std::string& key,
                                                     std::array<int, 3>& member) {
  if (const auto values = settings.find<std::vector<std::int64_t>>(key))
    std::ranges::transform(*values, member.begin(), [&](std::int64_t value) {
      return detail::narrow_integer(settings, key, value);
    });
}

namespace detail {

void append_typed_key(Schema& schema, Key key, std::initializer_list<Type> types) {
  // A designated initializer that omits the type leaves it at Type{}.
  if (key.type == Type{}) key.type = key.choices.empty() ? *types.begin() : Type::choice;
  if (!std::ranges::contains(types, key.type))
    throw std::logic_error(fmt::format("{}: expected a member that can hold {}, got another type",
                                       key.name, key.describe_constraint()));
  schema.push_back(std::move(key));
}

int find_choice_index(const Case& settings, const std::string& key) {
  const std::vector<std::string>& choices = settings.get_key(key).choices;
  return static_cast<int>(std::ranges::find(choices, settings.text(key)) - choices.begin());
}

int narrow_integer(const Case& settings, const std::string& key, std::int64_t value) {
  if (!std::in_range<int>(value))
    settings.get_origin(key).reject_value("an integer of at most 32 bits");
  return static_cast<int>(value);
}

void require_length(const Case& settings, const std::string& key, std::size_t expected,
                    std::size_t actual) {
  if (actual != expected)
    settings.reject(key, fmt::format("expected {} numbers, got {}", expected, actual));
}

void append_prefixed_keys(Schema& schema, const std::string& prefix, const Schema& keys) {
  for (const Key& key : keys) schema.emplace_back(key).name.insert(0, prefix);
}

std::string get_last_component(const std::string& prefix) {
  const std::string table = prefix.substr(0, prefix.rfind('.'));
  return table.substr(table.rfind('.') + 1);
}

} // namespace detail
} // namespace barocline::io
