#include <barocline/numerics/poisson/interface_system.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace barocline::numerics {
namespace {

enum MessagePairIndex : std::uint8_t { incoming_sums, sent_pair, received_pair, pair_count };

int count_wavenumbers(Index3 global_shape) { return global_shape.x / 2 + 1; }

std::int64_t get_message_size(Index3 global_shape) {
  return AmplitudeMessage::header_size +
         std::int64_t{count_wavenumbers(global_shape)} * global_shape.z;
}

/// `exec::Multiply` needs an even pitch.
std::int64_t get_matrix_pitch(int level_count) { return level_count + level_count % 2; }

/// -log(r) of a mode whose eigenvalue is in units of 1 / dy^2.
double compute_decay_rate(double eigenvalue) { return 2 * std::asinh(std::sqrt(eigenvalue) / 2); }

/// exp(-`exponent`), or 0 where products with it could be subnormal, which is slow on CPUs.
double compute_decay(double exponent) { return exponent < 100 ? std::exp(-exponent) : 0; }

/// The number of leading `eigenvalues` whose modes decay at a lower rate than `max_rate`.
int count_slow_modes(const std::vector<double>& eigenvalues, double max_rate) {
  const auto is_fast = [&](double eigenvalue) { return compute_decay_rate(eigenvalue) > max_rate; };
  return static_cast<int>(std::ranges::find_if(eigenvalues, is_fast) - eigenvalues.begin());
}

} // namespace

/// The eigenvalues along x and z, in units of 1 / dy^2.
struct InterfaceSystem::Spectrum {
  std::vector<double> along_x, along_z;
};

double InterfaceSystem::estimate_device_bytes(Index3 global_shape) {
  // For each mode: two copies of three planes, the messages, and the decay factors of all rounds.
  constexpr std::size_t mode_bytes =
      sizeof(ModeCoefficients) + (6 + 2 * pair_count + 4) * sizeof(ModeValue);
  return static_cast<double>(get_message_size(global_shape)) * mode_bytes +
         2 * std::pow(global_shape.z + 1, 2) * sizeof(double);
}

InterfaceSystem::InterfaceSystem(const parallel::Context& context, const PoissonOperator& poisson,
                                 SlabRing ring, const std::vector<double>& source_scales,
                                 double epsilon)
    : context_(context), ring_(std::move(ring)), level_count_(poisson.cells.z),
      message_size_(get_message_size(poisson.cells)),
      backend_(context, 4 * message_size_ * sizeof(ModeValue)) {
  // The window follows the binary digits of the number of other slabs.
  const auto other_count = static_cast<unsigned>(ring_.size() - 1);
  for (int digit = std::bit_width(other_count) - 1; digit >= 0; --digit)
    rounds_.push_back(
        {static_cast<int>(other_count >> (digit + 1)), (other_count >> digit) % 2 == 1});
  if (ring_.index < 0) return;

  const VerticalModes modes(poisson);
  const int wavenumber_count = count_wavenumbers(poisson.cells);
  Spectrum spectrum{
      compute_fourier_eigenvalues(wavenumber_count, poisson.cells.x, poisson.dx / poisson.dy),
      modes.eigenvalues};
  for (double& eigenvalue : spectrum.along_z) eigenvalue *= poisson.dy * poisson.dy;
  for (Round& round : rounds_) plan_round(round, spectrum, epsilon);

  // For waves much longer than the slab is wide, the mean of the slab's own solution far exceeds
  // the global solution. These means bypass the slab's solver, whose precision may be single.
  const double row_count = ring_.get_local_row_count();
  planes_ = {nullptr, wavenumber_count, count_slow_modes(spectrum.along_x, 4 / row_count)};
  const std::int64_t plane_size = planes_.get_pitch() * level_count_;
  plane_memory_ = exec::Buffer<ModeValue>(context.device, 2 * plane_size + planes_.get_pitch());
  message_memory_ = exec::Buffer<ModeValue>(context.device, 2 * message_size_ * pair_count);
  planes_.values = plane_memory_.data();
  all_modes_ = {.count = message_size_ - AmplitudeMessage::header_size,
                .width = wavenumber_count,
                .planes = {planes_.values + plane_size, wavenumber_count, planes_.mean_count},
                .coefficients = nullptr,
                .incoming = get_messages(incoming_sums),
                .level_count = level_count_,
                .row_count = row_count,
                .global_row_count = static_cast<double>(poisson.cells.y)};
  upload_transforms(poisson, modes, source_scales);
  upload_coefficients(spectrum);
}

void InterfaceSystem::upload_transforms(const PoissonOperator& poisson, const VerticalModes& modes,
                                        const std::vector<double>& source_scales) {
  const std::int64_t pitch = get_matrix_pitch(level_count_);
  // The forward transform has an extra row. It gives the value on the lowest level of the solution
  // that is uniform along x and y, as a multiple of mode 0.
  const std::int64_t ground_row = level_count_ * pitch;
  const std::int64_t backward_start = ground_row + pitch;
  std::vector<double> matrices(backward_start + level_count_ * pitch);
  for (int mode = 0; mode < level_count_; ++mode)
    for (int k = 0; k < level_count_; ++k) {
      const double projection = modes.get_value(mode, k) * poisson.weights[k];
      matrices[mode * pitch + k] = projection;
      matrices[backward_start + k * pitch + mode] = modes.get_value(mode, k) * source_scales[k];
      if (mode > 0)
        matrices[ground_row + k] += projection * modes.get_value(mode, 0) / modes.get_value(0, 0) /
                                    (modes.eigenvalues[mode] * poisson.dy * poisson.dy);
    }
  matrices_ = {context_.device, matrices};
  products_ = {context_.device,
               std::vector<exec::Product>{{0, 0, 0, level_count_ + 1, level_count_},
                                          {backward_start, 0, 0, level_count_, level_count_}}};
}

void InterfaceSystem::upload_coefficients(const Spectrum& spectrum) {
  const double m = all_modes_.row_count;
  const double n = all_modes_.global_row_count;
  std::vector<ModeCoefficients> coefficients(all_modes_.count);
  for (std::int64_t item = 1; item < all_modes_.count; ++item) {
    const ModeKernel::Mode mode = all_modes_.get_mode(item);
    const double eigenvalue = spectrum.along_x[mode.wavenumber] + spectrum.along_z[mode.vertical];
    const double rate = compute_decay_rate(eigenvalue);
    const auto compute_complement = [&](double rows) { return -std::expm1(-rate * rows); };
    const double ratio = std::exp(-rate);
    coefficients[item] = {.ratio = ratio,
                          .ratio_complement = compute_complement(1),
                          .sum_weight = compute_complement(m) / (1 + ratio) / 2,
                          .difference_weight = compute_complement(m) / compute_complement(1) / 2,
                          .slab_decay = compute_decay(rate * m),
                          .incoming_weight = compute_complement(m) / compute_complement(n),
                          .outgoing_weight = compute_complement(n - m) / compute_complement(n),
                          .inverse_eigenvalue = 1 / eigenvalue};
  }
  coefficients_ = {context_.device, coefficients};
  all_modes_.coefficients = coefficients_.data();
}

void InterfaceSystem::plan_round(Round& round, const Spectrum& spectrum, double epsilon) const {
  // Sender and receiver must agree on the modes, so the bound on the distance is global.
  const double min_distance = round.window * std::ranges::min(ring_.row_counts);
  const double max_rate = round.window > 0 ? -std::log(epsilon / 8) / min_distance : HUGE_VAL;
  round.width = count_slow_modes(spectrum.along_x, max_rate);
  round.mode_count = std::int64_t{round.width} * count_slow_modes(spectrum.along_z, max_rate);

  const auto get_row_count = [&](int offset) {
    return ring_.row_counts[ring_.get_neighbour(offset)];
  };
  for (int n = 0; n < round.get_offset(); ++n)
    round.receiver_distance += (get_row_count(n) + get_row_count(n + 1)) / 2.0;
  if (round.window == 0) return;
  std::array<double, 2> distances{};
  for (int n = round.get_offset() - round.window; n < round.get_offset(); ++n) {
    distances[0] += get_row_count(n);
    distances[1] += get_row_count(-n);
  }
  std::vector<double> decay;
  for (std::int64_t item = 0; item < round.mode_count; ++item) {
    const double rate = compute_decay_rate(spectrum.along_x[item % round.width] +
                                           spectrum.along_z[item / round.width]);
    for (const double distance : distances) decay.push_back(compute_decay(rate * distance));
  }
  round.decay = {context_.device, decay};
}

MessagePair InterfaceSystem::get_messages(int pair_index) const {
  ModeValue* first = message_memory_.data() + 2 * message_size_ * pair_index;
  return {{{first}, {first + message_size_}}};
}

void InterfaceSystem::transform_planes(int product_index, const ModeValue* source,
                                       ModeValue* destination) {
  const std::int64_t pitch = 2 * planes_.get_pitch();
  context_.device.run(exec::Multiply<exec::Fold::none>{.products = products_.data() + product_index,
                                                       .count = 1,
                                                       .rows = level_count_ + 1,
                                                       .columns = static_cast<int>(pitch),
                                                       .a = matrices_.data(),
                                                       .a_pitch = get_matrix_pitch(level_count_),
                                                       .b = reinterpret_cast<const double*>(source),
                                                       .b_pitch = pitch,
                                                       .c = reinterpret_cast<double*>(destination),
                                                       .c_pitch = pitch});
}

void InterfaceSystem::run_round(const Round& round) {
  constexpr int first_tag = 3; // halos and transposes use 0 to 2
  ModeKernel modes = all_modes_;
  modes.count = round.mode_count;
  modes.width = round.width;
  const MessagePair sent = get_messages(sent_pair);
  const MessagePair received = get_messages(round.window == 0 ? incoming_sums : received_pair);
  context_.device.run(PackAmplitudes{modes, sent, round.includes_own_slab, round.decay.data(),
                                     round.receiver_distance});
  const std::size_t bytes = (AmplitudeMessage::header_size + round.mode_count) * sizeof(ModeValue);
  const auto make_messages = [&](const MessagePair& pair, int offset) {
    return std::array<parallel::Message, 2>{
        {{ring_.ranks[ring_.get_neighbour(offset)], first_tag, pair[0].values, bytes},
         {ring_.ranks[ring_.get_neighbour(-offset)], first_tag + 1, pair[1].values, bytes}}};
  };
  const std::array sends = make_messages(sent, round.get_offset());
  const std::array receives = make_messages(received, -round.get_offset());
  backend_.start_exchange(sends, receives);
  backend_.finish_exchange();
  if (round.window > 0) context_.device.run(AddAmplitudes{modes, received});
}

void InterfaceSystem::solve() {
  if (ring_.index < 0) {
    for (std::size_t n = 0; n < rounds_.size(); ++n) {
      backend_.start_exchange({}, {});
      backend_.finish_exchange();
    }
    return;
  }
  transform_planes(0, planes_.values, all_modes_.planes.values);
  for (const Round& round : rounds_) run_round(round);
  context_.device.run(ComputeEdgeSources{all_modes_});
  transform_planes(1, all_modes_.planes.values, planes_.values);
}

} // namespace barocline::numerics
