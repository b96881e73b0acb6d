#include <barocline/io/input/input_files.hpp>

#include <barocline/core/embedded_files.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/file_glob.hpp>
#include <barocline/io/checkpoint/checksum.hpp>

#include <algorithm>
#include <fstream>

namespace barocline::io {
namespace {

std::vector<std::string> get_path_patterns(const Key& key, const Value* value) {
  if (value == nullptr) return {};
  if (key.type == Type::path) return {std::get<std::string>(*value)};
  if (key.type == Type::paths) return std::get<std::vector<std::string>>(*value);
  if (const auto* field = std::get_if<FileVariable>(value)) return {field->file};
  return {};
}

} // namespace

std::vector<InputFile> list_input_files(const Case& settings) {
  std::vector<InputFile> files;
  for (const Key& key : settings.get_keys())
    for (const std::string& pattern : get_path_patterns(key, settings.find_value(key.name))) try {
        for (const std::filesystem::path& path : find_files({pattern}))
          files.push_back({key.name, path});
      } catch (const InputError&) { // NOLINT(bugprone-empty-catch): the pattern matches no file
      }
  return files;
}

double add_checksums(double first, double second) {
  return checksum_to_double(static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(second));
}

std::optional<double> compute_tail_checksum(const std::filesystem::path& path) {
  if (is_built_in(path) || std::filesystem::file_size(path) <= fingerprint_bytes) return {};
  std::ifstream file(path, std::ios::binary);
  file.seekg(fingerprint_bytes);
  std::uint64_t sum = 0;
  std::uint64_t index = 0;
  for (std::vector<std::uint64_t> words(1 << 15); file;) {
    std::ranges::fill(words, 0);
    file.read(reinterpret_cast<char*>(words.data()),
              static_cast<std::streamsize>(words.size() * sizeof(std::uint64_t)));
    for (const std::uint64_t word : words) sum += hash_word(index++, word);
  }
  if (!file.eof()) throw InputError("cannot read " + path.string());
  return checksum_to_double(sum);
}

double compute_text_checksum(std::string_view text) {
  std::uint64_t sum = 0;
  for (std::uint64_t index = 0; const unsigned char byte : text) sum += hash_word(index++, byte);
  return checksum_to_double(sum);
}

} // namespace barocline::io
