#pragma once
// OGSTM's namelist files, and the settings that each of its releases reads from them.

#include <barocline/config/namelist.hpp>
#include <barocline/run/unsupported_features.hpp>

namespace barocline::ocean::ogstm {

/// The releases at which a setting or a default changed, as 100 major + 10 minor + patch.
enum class Release : std::uint16_t {
  v2_0 = 200,
  v2_4 = 240,
  v3_0 = 300,
  v3_1 = 310,
  v3_2 = 320,
  v3_3 = 330,
  v4_0 = 400,
  v4_1 = 410,
  v4_2 = 420,
  v4_3 = 430,
  v4_4 = 440,
  v4_6_2 = 462,
  v4_6_4 = 464,
  v4_7 = 470
};

/// Returns a version string such as "4.6.2".
std::string format_release(Release release);

struct ReleaseRange {
  Release first = Release::v2_0, last = Release::v4_7;
};

/// One namelist file. The functions throw InputError.
class NamelistFile {
public:
  NamelistFile() = default;
  explicit NamelistFile(const std::filesystem::path& path);

  /// Returns an empty group if the file has none of that name.
  io::NamelistGroup get_group(const std::string& name) const;

  /// Adds an error to `findings` for each setting that no release reads, and lists those that do
  /// not affect transport. Returns the releases that read all settings; `first` is greater than
  /// `last` if there is none.
  ReleaseRange check_settings(run::UnsupportedFeatures& findings) const;

private:
  void check_unknown_group(const io::NamelistGroup& group) const;

  std::filesystem::path path_;
  std::vector<io::NamelistGroup> groups_;
};

template <class T> T get_required(const io::NamelistGroup& group, std::string_view name) {
  if (const auto value = group.find_scalar<T>(name)) return *value;
  group.reject(name, "expected a value, got none");
}

/// Returns the distinct tracer names in an array. Throws InputError.
std::vector<std::string> read_tracer_names(const io::NamelistGroup& group, std::string_view array);

} // namespace barocline::ocean::ogstm
