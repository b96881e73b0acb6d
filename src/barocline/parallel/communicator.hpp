#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace barocline::parallel {

enum class ReduceOp : std::uint8_t { sum, min, max };

/// A buffer to send to, or receive from, the rank `peer`.
struct Message {
  int peer, tag;
  void* data;
  std::size_t bytes;
};

struct Traffic {
  std::uint64_t bytes = 0, message_count = 0;

  void operator+=(const Traffic& other) {
    bytes += other.bytes;
    message_count += other.message_count;
  }
};

/// Identifies an exchange between `start_exchange` and `finish_exchange`.
struct ExchangeRequest {
  std::uint64_t id = 0;
};

/// The ranks that run one simulation. Functions that communicate are collective unless stated
/// otherwise. `from_mpi` in backends/mpi.hpp creates one from an MPI_Comm.
class Communicator {
public:
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  int get_rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  virtual bool is_mpi() const = 0;

  /// Whether a second thread may use a duplicate concurrently (MPI_THREAD_MULTIPLE).
  virtual bool supports_threads() const = 0;
  /// Whether MPI is CUDA-aware; empty if the library has no query for that.
  virtual std::optional<bool> supports_device_pointers() const = 0;

  virtual std::unique_ptr<Communicator> duplicate() = 0;
  /// The ranks on this rank's shared-memory node.
  virtual std::unique_ptr<Communicator> split_by_node() = 0;
  /// The ranks that pass the same non-negative `group`, in their present order.
  virtual std::unique_ptr<Communicator> split_by_group(int group) = 0;

  virtual void all_reduce(std::span<double> values, ReduceOp operation) = 0;
  /// Sums are modulo 2^64.
  virtual void all_reduce(std::span<std::uint64_t> values, ReduceOp operation) = 0;
  template <class T> T all_reduce_value(T value, ReduceOp operation) {
    all_reduce(std::span(&value, 1), operation);
    return value;
  }
  virtual std::string broadcast(std::string text, int root) = 0;
  /// Returns the `text` of every rank, in rank order, on every rank.
  virtual std::vector<std::string> gather(const std::string& text) = 0;

  /// Posts non-blocking point-to-point messages; only their peers take part. Any number of
  /// exchanges may be in flight. Messages with the same peer and tag match in the order in which
  /// they are posted.
  [[nodiscard]] virtual ExchangeRequest start_exchange(std::span<const Message> sends,
                                                       std::span<const Message> receives) = 0;
  /// Blocks until the messages of `request` have completed, regardless of other exchanges. Throws
  /// std::logic_error if `request` is not in flight.
  virtual void finish_exchange(ExchangeRequest request) = 0;
  /// The messages that this rank has sent with `start_exchange`.
  Traffic get_traffic() const { return traffic_; }

  /// Calls `action` on every rank. If it throws on any rank, all ranks throw the error of the
  /// lowest. `action` must not throw between two collective calls.
  void together(const std::function<void()>& action);
  /// Like `together`, but calls `action` on rank 0 only.
  void run_on_root(const std::function<void()>& action) {
    together([&] {
      if (is_root()) action();
    });
  }

  /// Called by each rank that has caught `error`. Returns if all ranks call it within a timeout of
  /// a few seconds. Otherwise the job would deadlock, so the lowest failed rank prints its error
  /// and aborts the job.
  virtual void handle_failure(const std::exception& error) = 0;

protected:
  Communicator(int rank, int size) : rank_(rank), size_(size) {}
  void count_message(std::size_t bytes) { traffic_ += {bytes, 1}; }

private:
  int rank_, size_;
  Traffic traffic_;
};

/// A communicator of one process, without MPI.
std::unique_ptr<Communicator> make_serial_communicator();

/// All processes of this job. MPI is initialised only under a launcher such as mpirun or srun, and
/// is finalised with the communicator.
std::unique_ptr<Communicator> make_world_communicator();

/// `handle` is a Fortran MPI communicator of a caller that has initialised MPI. Throws InputError.
std::unique_ptr<Communicator> make_from_fortran_handle(int handle);

/// The name and version of the MPI library; empty in a build without MPI.
std::string get_mpi_library_version();

/// The rank count in the launcher's environment variables: 0 without a launcher, 1 if it sets none.
int get_launched_rank_count();

} // namespace barocline::parallel
