#pragma once
// The write position in a record file, and its recovery on a restart.

#include <barocline/diagnostics/output_stream.hpp>
#include <barocline/run/restart_source.hpp>

#include <limits>

namespace barocline::run {

struct RecordPosition {
  /// The index, in the run, of the file's first record. Not 0 if a restart created the file.
  std::size_t first_index = 0;
  std::size_t count = 0; ///< the number of valid records in the file
  double last_time = -std::numeric_limits<double>::infinity();
  /// The number of records that a restart found, valid or not. Empty if the file has to be created.
  std::optional<std::size_t> stored_count;
};

/// Returns the position after the records that the checkpoint counts, and after the final record if
/// the run had finished. If `stream` has the default variables, removes those that the file lacks.
/// Throws InputError if the file is damaged or belongs to another run. Collective.
RecordPosition adopt_stored_file(parallel::Communicator& ranks, const std::filesystem::path& path,
                                 const RestartSource& restart, diagnostics::OutputStream& stream);

/// `name` is the stream's checkpoint name.
void store_record_position(const RecordPosition& position, const std::string& name,
                           io::CheckpointHeader& header);

/// The global attributes by which `adopt_stored_file` recognises a new file.
std::map<std::string, std::string> make_position_attributes(const RecordPosition& position,
                                                            const std::string& run_id);

} // namespace barocline::run
