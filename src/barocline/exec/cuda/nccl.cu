// NCCL is optional and loaded at run time, so the few signatures of its stable ABI that are needed
// are declared here. Point-to-point messages need version 2.7 or later.

#include <barocline/exec/cuda/gpu.cuh>
#include <barocline/exec/gpu_messaging.hpp>
#include <barocline/exec/shared_library.hpp>

namespace barocline::exec {
namespace {

class LoadedNccl final : public NcclConnection {
public:
  ~LoadedNccl() override {
    // Unlike ncclCommDestroy, this does not wait for ranks that have failed.
    if (communicator_ != nullptr) abort_communicator_(communicator_);
  }

  UniqueId create_unique_id() override {
    UniqueId id{};
    call_function("ncclGetUniqueId", &id);
    return id;
  }
  void connect_ranks(const UniqueId& id, int rank, int rank_count) override {
    call_function("ncclCommInitRank", &communicator_, rank_count, id, rank);
  }
  void start_group() override { call_function("ncclGroupStart"); }
  void send_message(const void* data, std::size_t bytes, int peer, Stream& stream) override {
    call_function("ncclSend", data, bytes, byte_type, peer, communicator_,
                  cuda::get_cuda_stream(stream));
  }
  void receive_message(void* data, std::size_t bytes, int peer, Stream& stream) override {
    call_function("ncclRecv", data, bytes, byte_type, peer, communicator_,
                  cuda::get_cuda_stream(stream));
  }
  void end_group() override { call_function("ncclGroupEnd"); }

private:
  static constexpr int byte_type = 0; // ncclInt8

  /// `arguments` must have exactly the types of the function's parameters.
  template <class... Arguments> void call_function(const char* name, Arguments... arguments) {
    if (const int result = library_.get_function<int(Arguments...)>(name)(arguments...);
        result != 0)
      throw std::runtime_error(
          std::string("NCCL error in ") + name + ": " +
          library_.get_function<const char*(int)>("ncclGetErrorString")(result));
  }

  SharedLibrary library_{"libnccl.so.2"};
  int (*abort_communicator_)(void*) = library_.get_function<int(void*)>("ncclCommAbort");
  void* communicator_ = nullptr;
};

} // namespace

std::unique_ptr<NcclConnection> load_nccl() { return std::make_unique<LoadedNccl>(); }

} // namespace barocline::exec
