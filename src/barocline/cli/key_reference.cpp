#include <barocline/cli/key_reference.hpp>

#include <barocline/cli/model_registry.hpp>
#include <barocline/run/schema.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barocline::cli {
namespace {

constexpr std::string_view key_page_introduction = R"(# Keys

This page lists every key that a case can set. It is the output of `barocline keys`, and
[Cases](cases.md) explains how to write the values. The key `grid.nx` is the entry `nx` of the table
`[grid]`, and a `*` stands for a name that you choose, as in `[tracers.dye]`. A key without a default
is optional, unless it is marked as required.

)";

std::string get_table_name(const io::Key& key) {
  const std::size_t dot_index = key.name.rfind('.');
  return dot_index == std::string::npos ? "top level" : key.name.substr(0, dot_index);
}

/// A Markdown link to `heading`, whose anchor is formed as on GitHub.
std::string format_heading_link(const std::string& label, std::string heading) {
  std::erase_if(heading,
                [](char character) { return std::string_view(".*:`").contains(character); });
  std::ranges::replace(heading, ' ', '-');
  return fmt::format("[{}](#{})", label, heading);
}

/// One subsection for each TOML table of `keys`, in order of first declaration.
std::string format_key_sections(const io::Schema& keys, const std::string& heading_prefix) {
  std::vector<std::string> tables;
  for (const io::Key& key : keys)
    if (!std::ranges::contains(tables, get_table_name(key))) tables.push_back(get_table_name(key));
  std::vector<std::string> links;
  std::string sections;
  for (const std::string& table : tables) {
    const std::string label = table.contains(' ') ? table : fmt::format("`{}`", table);
    links.push_back(format_heading_link(label, heading_prefix + label));
    io::Schema members = keys;
    std::erase_if(members, [&](const io::Key& key) { return get_table_name(key) != table; });
    sections +=
        fmt::format("\n### {}{}\n\n{}", heading_prefix, label, io::format_key_reference(members));
  }
  return fmt::format("{}\n{}", fmt::join(links, ",\n"), sections);
}

} // namespace

std::string format_key_reference_page() {
  std::vector<std::string> names, links{"[all models](#all-models)"};
  std::string model_sections;
  for (const run::ModelType& model : get_model_types()) {
    names.push_back(model.name);
    links.push_back(format_heading_link(model.name, model.name));
    model_sections += fmt::format("\n## {}\n\n{}", model.name,
                                  format_key_sections(model.keys, model.name + ": "));
  }
  return fmt::format("{}Go to the keys of {}.\n\n## All models\n\n{}{}", key_page_introduction,
                     fmt::join(links, ", "),
                     format_key_sections(run::make_shared_schema(names), ""), model_sections);
}

} // namespace barocline::cli
