#pragma once

#include <barocline/models/ocean/inputs/mesh_input.hpp>
#include <barocline/models/ocean/mesh/wet_cell_layout.hpp>

#include <mutex>

namespace barocline::ocean {

struct RecordFingerprint {
  /// Of the values in the cells that this rank owns. The sum over all ranks does not depend on the
  /// decomposition.
  std::uint64_t value_hash = 0;
  /// Of the metadata of the record's files. If it is unchanged, the values are assumed to be
  /// unchanged.
  std::uint64_t file_signature = 0;
};

/// Samples an input in one subset of cells, and fingerprints each file record as it is read, so
/// that fingerprints need no reads of their own. Several threads may use it.
class TrackedInput {
public:
  /// The arguments must outlive it. `missing_value_policy` and `mask` are as for
  /// `MeshInput::sample_into`.
  TrackedInput(const MeshInput& input, const WetCellLayout& layout, const CellSubset& subset,
               MissingValuePolicy missing_value_policy, int threads,
               std::span<const double> mask = {})
      : input_(input), subset_(subset), own_column_count_(std::ssize(layout.owned.segments)),
        missing_value_policy_(missing_value_policy), threads_(threads), mask_(mask) {}

  const MeshInput& get_input() const { return input_; }
  const CellSubset& get_subset() const { return subset_; }
  int get_thread_count() const { return threads_; }

  /// Throws InputError.
  void read_into(std::vector<double>& values, MeshInput::RecordPosition record_position) const;
  std::vector<double> read_values(MeshInput::RecordPosition record_position) const;

  /// Reads the record if it has not been read yet. Throws InputError.
  RecordFingerprint get_fingerprint(std::int64_t record_number) const;
  /// From the current state of the files. Throws InputError.
  std::uint64_t compute_file_signature(std::int64_t record_number) const;

private:
  std::optional<RecordFingerprint> find_fingerprint(std::int64_t record_number) const;
  std::uint64_t hash_values(const std::vector<double>& values) const;

  const MeshInput& input_;
  const CellSubset& subset_;
  std::int64_t own_column_count_;
  MissingValuePolicy missing_value_policy_;
  int threads_;
  std::span<const double> mask_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, RecordFingerprint> fingerprints_; ///< by stored record
};

using TrackedInputs = std::vector<const TrackedInput*>;

} // namespace barocline::ocean
