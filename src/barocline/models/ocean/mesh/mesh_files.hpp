#pragma once
// Identifies the ocean model that wrote a set of files, and the variables in them.

#include <barocline/config/parameter_group.hpp>
#include <barocline/models/ocean/mesh/mesh.hpp>

namespace barocline::ocean {

using FilePaths = std::vector<std::filesystem::path>;

/// Returns the files that match the patterns of a key, or none if it is not set. Throws InputError.
FilePaths find_key_files(const io::Setting<std::vector<std::string>>& patterns);

/// Returns the format of the first of `files` that has scale factors, which rectilinear files lack.
/// Throws InputError.
std::optional<MeshFormat> detect_mesh_format(const FilePaths& files);

/// The names of the variables that give each `forcing.*` key in files of one format, in order of
/// precedence. NEMO's names are not included.
class VariableNames {
public:
  /// In rectilinear `files`, it also searches the CF standard names. Throws InputError.
  VariableNames(MeshFormat format, const FilePaths& files);

  std::vector<std::string> list_names(const std::string& key) const;
  /// Returns the first record of the first of `names` that rectilinear files contain. Throws
  /// InputError.
  std::optional<io::RecordData> find_field(const std::vector<std::string>& names) const;

private:
  std::map<std::string, std::filesystem::path> first_files_by_name_;
  std::map<std::string, std::vector<std::string>> names_by_key_;
};

/// Returns the first record of the first of `names` that `file` contains. Throws InputError.
std::optional<io::RecordData> find_first_record(const std::filesystem::path& file,
                                                const std::vector<std::string>& names);

} // namespace barocline::ocean
