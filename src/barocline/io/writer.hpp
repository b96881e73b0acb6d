#pragma once

#include <barocline/io/active_cells.hpp>
#include <barocline/io/netcdf/shared_file.hpp>
#include <barocline/io/staging_pool.hpp>
#include <barocline/io/worker.hpp>
#include <barocline/numerics/field.hpp>
#include <barocline/parallel/communicator.hpp>

#include <mutex>

namespace barocline::io {

/// Runs a simulation's write jobs in order, on a background thread if a core is available. All
/// ranks submit the same jobs. After one fails on any rank, all ranks discard the remaining jobs.
class Writer {
public:
  using Job = std::function<void()>;
  /// Receives the values of a slab. The slab is empty if only other ranks have data left.
  using SlabJob =
      std::function<void(const exec::Box& slab, std::variant<const float*, const double*> values)>;
  /// Receives the values in `ranges` of a list, which are empty if only other ranks have data left.
  using ListJob = std::function<void(std::span<const ListRange> ranges, AnyValues values)>;

  /// Limits on the memory of the data that is queued for writing, in bytes.
  struct StagingLimits {
    std::size_t host_bytes;   ///< for `submit_field`
    std::size_t device_bytes; ///< for lists
  };

  Writer(parallel::Communicator& ranks, exec::Device& device, StagingLimits limits);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// The communicator for use inside jobs only.
  parallel::Communicator& get_job_ranks() { return *job_ranks_; }

  void submit_job(Job job);
  /// Copies `field` to the host immediately, and submits `job` for each slab.
  void submit_field(const numerics::AnyFieldView& field, const SlabJob& job);
  /// Gathers the active cells of `field` on the device, multiplied by `scale` and in `precision`,
  /// and submits `job` for each chunk. The copy to the host is in the background too.
  void submit_gathered_field(const std::shared_ptr<const ActiveCells>& cells,
                             const numerics::AnyFieldView& field, double scale, Precision precision,
                             const ListJob& job);
  /// The same for the linear indices of the active cells.
  void submit_cell_indices(const std::shared_ptr<const ActiveCells>& cells, const ListJob& job);

  bool has_failed();
  /// Waits until the queue is empty.
  void wait();
  /// Waits, and rethrows the exception of a failed job.
  void finish_jobs();

private:
  template <class Real>
  void submit_slabs(const numerics::FieldView<Real>& field, const SlabJob& job);
  template <class T>
  void submit_list(const std::shared_ptr<const ActiveCells>& cells,
                   const std::function<void(T*)>& fill_list, const ListJob& job);
  void run_job(const Job& job);

  parallel::Communicator& ranks_;
  std::unique_ptr<parallel::Communicator> job_ranks_;
  exec::Device& device_;
  StagingPool host_pool_, device_pool_;

  // Only the jobs use these, to copy lists to the host.
  std::unique_ptr<exec::Stream> copy_stream_;
  exec::HostBuffer chunk_buffer_;

  std::mutex mutex_;
  std::exception_ptr failure_;
  std::optional<Worker> worker_; ///< declared last, since its jobs use the other members
};

} // namespace barocline::io
