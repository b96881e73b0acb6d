// MPI errors abort the job (MPI_ERRORS_ARE_FATAL), so return codes are not checked.

#include <barocline/parallel/backends/mpi.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/exec/timers.hpp>

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <fmt/format.h>
#include <iostream>
#include <numeric>
#include <thread>

namespace barocline::parallel {
namespace {

/// Polls `condition`, and returns whether it became true within `timeout_seconds`.
bool wait_until(double timeout_seconds, const std::function<bool()>& condition) {
  for (const exec::Stopwatch stopwatch; !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(1)))
    if (stopwatch.get_elapsed_seconds() > timeout_seconds) return false;
  return true;
}

int query_integer(int (*mpi_function)(MPI_Comm, int*), MPI_Comm ranks) {
  int result = 0;
  mpi_function(ranks, &result);
  return result;
}

MPI_Op to_mpi_op(ReduceOp operation) {
  return operation == ReduceOp::sum ? MPI_SUM : (operation == ReduceOp::min ? MPI_MIN : MPI_MAX);
}

/// Calls `transfer(data, count)` for consecutive chunks of `values`, and once if it is empty.
template <class T>
void for_each_chunk(std::span<T> values, std::size_t chunk_bytes, const auto& transfer) {
  do {
    const std::size_t count = std::min(values.size(), chunk_bytes / sizeof(T));
    transfer(values.data(), static_cast<int>(count));
    values = values.subspan(count);
  } while (!values.empty());
}

class MpiCommunicator final : public Communicator {
public:
  MpiCommunicator(MPI_Comm ranks, std::size_t chunk_bytes, bool finalises_mpi = false)
      : Communicator(query_integer(MPI_Comm_rank, ranks), query_integer(MPI_Comm_size, ranks)),
        chunk_bytes_(chunk_bytes), finalises_mpi_(finalises_mpi) {
    MPI_Comm_dup(ranks, &communicator_);
    MPI_Comm_dup(ranks, &failure_communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
  }
  ~MpiCommunicator() override {
    // A caller that initialised MPI may already have finalised it.
    int is_finalised = 0;
    MPI_Finalized(&is_finalised);
    if (is_finalised != 0) return;
    MPI_Comm_free(&failure_communicator_);
    MPI_Comm_free(&communicator_);
    if (finalises_mpi_) MPI_Finalize();
  }

  MPI_Comm get_handle() const { return communicator_; }
  bool is_mpi() const override { return true; }

  bool supports_threads() const override {
    int level = 0;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
  }

  // Resolved at run time, because the loaded library may differ from the one linked against.
  std::optional<bool> supports_device_pointers() const override {
    const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
    return query != nullptr ? std::optional(query() == 1) : std::nullopt;
  }

  std::unique_ptr<Communicator> duplicate() override {
    return from_mpi(communicator_, chunk_bytes_);
  }

  std::unique_ptr<Communicator> split_by_node() override {
    MPI_Comm node_ranks = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, get_rank(), MPI_INFO_NULL,
                        &node_ranks);
    return adopt_communicator(node_ranks);
  }

  std::unique_ptr<Communicator> split_by_group(int group) override {
    MPI_Comm group_ranks = MPI_COMM_NULL;
    MPI_Comm_split(communicator_, group, get_rank(), &group_ranks);
    return adopt_communicator(group_ranks);
  }

  void all_reduce(std::span<double> values, ReduceOp operation) override {
    all_reduce(values, MPI_DOUBLE, operation);
  }

  void all_reduce(std::span<std::uint64_t> values, ReduceOp operation) override {
    all_reduce(values, MPI_UINT64_T, operation);
  }

  std::string broadcast(std::string text, int root) override {
    std::uint64_t length = text.size();
    MPI_Bcast(&length, 1, MPI_UINT64_T, root, communicator_);
    text.resize(length);
    for_each_chunk(std::span(text), chunk_bytes_, [&](char* data, int count) {
      MPI_Bcast(data, count, MPI_CHAR, root, communicator_);
    });
    return text;
  }

  std::vector<std::string> gather(const std::string& text) override {
    std::vector<std::string> texts(size());
    // The displacements of MPI_Allgatherv are `int` too, so the total length has to fit a chunk.
    if (all_reduce_value<std::uint64_t>(text.size(), ReduceOp::sum) > chunk_bytes_) {
      for (int n = 0; n < size(); ++n) texts[n] = broadcast(n == get_rank() ? text : "", n);
      return texts;
    }
    const auto length = static_cast<int>(text.size());
    std::vector<int> lengths(size());
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, communicator_);
    std::vector<int> displacements(size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), displacements.begin() + 1);
    std::string concatenated(displacements.back(), '\0');
    MPI_Allgatherv(text.data(), length, MPI_CHAR, concatenated.data(), lengths.data(),
                   displacements.data(), MPI_CHAR, communicator_);
    for (int n = 0; n < size(); ++n) texts[n] = concatenated.substr(displacements[n], lengths[n]);
    return texts;
  }

  // MPI matches messages with the same peer and tag in order, so the chunks need no numbering.
  ExchangeRequest start_exchange(std::span<const Message> sends,
                                 std::span<const Message> receives) override {
    auto slot = std::ranges::find(exchanges_, unused_id, &PendingExchange::id);
    if (slot == exchanges_.end()) slot = exchanges_.emplace(slot);
    slot->id = ++last_exchange_id_;
    const auto post_message = [&](const auto& mpi_function, const Message& message) {
      for_each_chunk(std::span(static_cast<std::byte*>(message.data), message.bytes), chunk_bytes_,
                     [&](std::byte* data, int count) {
                       mpi_function(data, count, MPI_BYTE, message.peer, message.tag, communicator_,
                                    &slot->requests.emplace_back());
                     });
    };
    for (const Message& message : receives) post_message(MPI_Irecv, message);
    for (const Message& message : sends) {
      post_message(MPI_Isend, message);
      count_message(message.bytes);
    }
    return {slot->id};
  }

  void finish_exchange(ExchangeRequest request) override {
    const auto slot = std::ranges::find(exchanges_, request.id, &PendingExchange::id);
    if (request.id == unused_id || slot == exchanges_.end())
      throw std::logic_error(
          fmt::format("finish_exchange: request {} is not in flight", request.id));
    MPI_Waitall(static_cast<int>(slot->requests.size()), slot->requests.data(),
                MPI_STATUSES_IGNORE);
    slot->requests.clear();
    slot->id = unused_id;
  }

  void handle_failure(const std::exception& error) override {
    constexpr double timeout_seconds = 5;
    MPI_Request all_failed = MPI_REQUEST_NULL;
    MPI_Ibarrier(failure_communicator_, &all_failed);
    int flag = 0;
    if (wait_until(timeout_seconds,
                   [&] { return MPI_Test(&all_failed, &flag, MPI_STATUS_IGNORE), flag != 0; }))
      return;

    // Notifies all higher ranks, so that only the lowest failed rank prints its error.
    std::vector<MPI_Request> notifications(size());
    for (int higher = get_rank() + 1; higher < size(); ++higher)
      MPI_Isend(nullptr, 0, MPI_BYTE, higher, 0, failure_communicator_, &notifications[higher]);
    const auto has_lower_rank_failed = [&] {
      return MPI_Iprobe(MPI_ANY_SOURCE, 0, failure_communicator_, &flag, MPI_STATUS_IGNORE),
             flag != 0;
    };
    if (wait_until(1, has_lower_rank_failed))
      wait_until(2 * timeout_seconds, [&] { return !has_lower_rank_failed(); });
    else std::cerr << fmt::format("{}on rank {}: {}\n", error_prefix, get_rank(), error.what());
    MPI_Abort(communicator_, get_exit_status(error));
  }

private:
  static constexpr std::uint64_t unused_id = 0;
  struct PendingExchange {
    std::uint64_t id;
    std::vector<MPI_Request> requests;
  };

  std::unique_ptr<Communicator> adopt_communicator(MPI_Comm ranks) const {
    auto result = from_mpi(ranks, chunk_bytes_);
    MPI_Comm_free(&ranks);
    return result;
  }

  template <class T> void all_reduce(std::span<T> values, MPI_Datatype type, ReduceOp operation) {
    for_each_chunk(values, chunk_bytes_, [&](T* data, int count) {
      MPI_Allreduce(MPI_IN_PLACE, data, count, type, to_mpi_op(operation), communicator_);
    });
  }

  MPI_Comm communicator_ = MPI_COMM_NULL, failure_communicator_ = MPI_COMM_NULL;
  std::vector<PendingExchange>
      exchanges_; ///< slots are reused, so repeated exchanges do not allocate
  std::uint64_t last_exchange_id_ = unused_id;
  std::size_t chunk_bytes_;
  bool finalises_mpi_;
};

} // namespace

std::unique_ptr<Communicator> from_mpi(MPI_Comm ranks, std::size_t chunk_bytes) {
  return std::make_unique<MpiCommunicator>(
      ranks, std::clamp(chunk_bytes, sizeof(double), default_chunk_bytes));
}

std::unique_ptr<Communicator> make_from_fortran_handle(int handle) {
  int is_initialised = 0;
  MPI_Initialized(&is_initialised);
  if (is_initialised == 0)
    throw InputError(fmt::format("communicator: expected one from {}, which this build uses, got "
                                 "one from another MPI library; build both with the same MPI",
                                 get_mpi_library_version()));
  MPI_Comm ranks = MPI_Comm_f2c(handle);
  if (ranks == MPI_COMM_NULL)
    throw InputError("communicator: expected a valid communicator, got MPI_COMM_NULL");
  return from_mpi(ranks);
}

MPI_Comm to_mpi(Communicator& ranks) { return dynamic_cast<MpiCommunicator&>(ranks).get_handle(); }

std::unique_ptr<Communicator> make_world_communicator() {
  if (get_launched_rank_count() == 0) return make_serial_communicator();
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  auto ranks = std::make_unique<MpiCommunicator>(MPI_COMM_WORLD, default_chunk_bytes, true);
  if (ranks->size() == 1 && get_launched_rank_count() > 1)
    throw InputError(fmt::format("{} ranks were launched, but MPI_COMM_WORLD of {} has size 1; use "
                                 "that library's mpirun, or pass --mpi to srun",
                                 get_launched_rank_count(), get_mpi_library_version()));
  return ranks;
}

std::string get_mpi_library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

} // namespace barocline::parallel
