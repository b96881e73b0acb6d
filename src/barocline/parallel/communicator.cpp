#include <barocline/parallel/communicator.hpp>

#include <barocline/core/errors.hpp>

namespace barocline::parallel {
namespace {

class SerialCommunicator final : public Communicator {
public:
  SerialCommunicator() : Communicator(0, 1) {}

  bool is_mpi() const override { return false; }
  bool supports_threads() const override { return true; }
  std::optional<bool> supports_device_pointers() const override { return {}; }
  std::unique_ptr<Communicator> duplicate() override { return make_serial_communicator(); }
  std::unique_ptr<Communicator> split_by_node() override { return make_serial_communicator(); }
  std::unique_ptr<Communicator> split_by_group(int /*group*/) override {
    return make_serial_communicator();
  }
  void all_reduce(std::span<double> /*values*/, ReduceOp /*operation*/) override {}
  void all_reduce(std::span<std::uint64_t> /*values*/, ReduceOp /*operation*/) override {}
  std::string broadcast(std::string text, int /*root*/) override { return text; }
  std::vector<std::string> gather(const std::string& text) override { return {text}; }
  ExchangeRequest start_exchange(std::span<const Message> /*sends*/,
                                 std::span<const Message> /*receives*/) override {
    throw std::logic_error("start_exchange: a serial communicator cannot send messages");
  }
  void finish_exchange(ExchangeRequest /*request*/) override {
    throw std::logic_error("finish_exchange: a serial communicator has no exchange in flight");
  }
  void handle_failure(const std::exception& /*error*/) override {}
};

} // namespace

std::unique_ptr<Communicator> make_serial_communicator() {
  return std::make_unique<SerialCommunicator>();
}

void Communicator::together(const std::function<void()>& action) {
  if (size() == 1) {
    action();
    return;
  }
  std::string encoded_error; // one digit for the exit status, followed by the message
  try {
    action();
  } catch (const std::exception& error) {
    encoded_error = std::to_string(get_exit_status(error)) + error.what();
  }
  const auto first_failed_rank = static_cast<int>(
      all_reduce_value<double>(encoded_error.empty() ? size() : get_rank(), ReduceOp::min));
  if (first_failed_rank == size()) return;
  encoded_error = broadcast(encoded_error, first_failed_rank);
  if (encoded_error[0] - '0' == invalid_input_exit_status)
    throw InputError(encoded_error.substr(1));
  throw std::runtime_error(encoded_error.substr(1));
}

} // namespace barocline::parallel
