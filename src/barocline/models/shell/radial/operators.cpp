#include <barocline/models/shell/radial/operators.hpp>

#include <barocline/exec/run_in_parallel.hpp>
#include <barocline/exec/schedules/matrix_products/contract.hpp>
#include <barocline/models/shell/host_work.hpp>

namespace barocline::shell {

double RadialOperators::estimate_device_bytes(const Config& config, DegreeRange degrees) {
  return 1.0 *
         (config.unknowns.count_synthesis_slots() + config.unknowns.count_projection_slots()) *
         degrees.size() * config.get_padded_nr() * config.get_coefficient_pitch() * sizeof(double);
}

RadialOperators::RadialOperators(const Config& config, exec::Device& device, DegreeRange degrees)
    : config_(config), device_(device), degrees_(degrees), solver_(config),
      functions_(std::size_t{1} * config.unknowns.size() * degrees.size()) {
  const std::size_t slot_size =
      std::size_t{1} * config.get_padded_nr() * config.get_coefficient_pitch();
  const std::size_t synthesis_size = config.unknowns.count_synthesis_slots() * slot_size,
                    projection_size = config.unknowns.count_projection_slots() * slot_size;
  synthesis_matrices_ = {device, synthesis_size * degrees.size()};
  projection_matrices_ = {device, projection_size * degrees.size()};
  const UploadPipeline pipeline{device.threads(), degrees.size(), config.unknowns.size()};
  std::vector<std::vector<double>> buffers(std::min(pipeline.count_buffers(), degrees.size()));
  exec::run_in_parallel(device.threads(), static_cast<int>(buffers.size()),
                        [&](int n) { buffers[n].resize(synthesis_size + projection_size); });
  pipeline.run_items(
      [&](int n, int unknown_index, int buffer) {
        const Unknown& unknown = config.unknowns.begin()[unknown_index];
        Eigenfunctions& functions = functions_[unknown_index * degrees.size() + n];
        functions = solver_.solve_eigenproblem(unknown, degrees.begin + n);
        solver_.fill_matrices(unknown, degrees.begin + n, functions, buffers[buffer].data(),
                              &buffers[buffer][synthesis_size]);
      },
      [&](int n, int buffer) {
        device.copy(exec::Direction::to_device, synthesis_matrices_.data() + n * synthesis_size,
                    buffers[buffer].data(), synthesis_size * sizeof(double));
        device.copy(exec::Direction::to_device, projection_matrices_.data() + n * projection_size,
                    &buffers[buffer][synthesis_size], projection_size * sizeof(double));
      });
  std::vector<double> decay;
  for (const Eigenfunctions& functions : functions_)
    decay.insert(decay.end(), functions.decay.begin(), functions.decay.end());
  decay_ = {device, decay};
  plan_products();
}

void RadialOperators::plan_products() {
  const int padded_nr = config_.get_padded_nr(), function_count = config_.get_coefficient_pitch();
  const std::int64_t projection_pitch =
      std::int64_t{config_.unknowns.count_projection_slots()} * padded_nr;
  std::vector<exec::Product> syntheses, projections;
  for (int degree = degrees_.end - 1; degree >= degrees_.begin; --degree) // largest products first
    for (const Unknown& unknown : config_.unknowns) {
      const std::int64_t n = degree - degrees_.begin;
      const std::int64_t row =
          std::int64_t{2} * (config_.sphere.count_modes_below(degree) - degrees_.first_mode);
      const std::int64_t coefficient_row =
          std::int64_t{2} * unknown.index * degrees_.mode_count + row;
      const int row_count = 2 * config_.sphere.count_orders(degree);
      syntheses.push_back({coefficient_row * function_count, n * function_count, row, row_count,
                           function_count, unknown.synthesis_slot * padded_nr,
                           unknown.count_synthesis_slots() * padded_nr});
      const int first = unknown.projection_slot * padded_nr;
      projections.push_back({row * projection_pitch + first, n * projection_pitch + first,
                             coefficient_row, row_count,
                             unknown.count_projection_slots() * padded_nr});
    }
  syntheses_ = {device_, syntheses};
  projections_ = {device_, projections};
}

void RadialOperators::synthesise_radial(const double* coefficients,
                                        DistributedProfiles& synthesis_profiles) {
  const int padded_nr = config_.get_padded_nr(),
            pitch = synthesis_profiles.get_slot_count() * padded_nr;
  device_.run(exec::Multiply<exec::Fold::none>{
      syntheses_.data(), static_cast<int>(functions_.size()),
      2 * config_.sphere.count_orders(degrees_.end - 1), 3 * padded_nr, coefficients,
      config_.get_coefficient_pitch(), synthesis_matrices_.data(), pitch,
      synthesis_profiles.get_by_degree(), pitch});
}

void RadialOperators::project_galerkin(const DistributedProfiles& projection_profiles,
                                       double* forcing) {
  const int function_count = config_.get_coefficient_pitch(),
            pitch = projection_profiles.get_slot_count() * config_.get_padded_nr();
  device_.run(exec::Multiply<exec::Fold::none>{
      projections_.data(), static_cast<int>(functions_.size()),
      2 * config_.sphere.count_orders(degrees_.end - 1), function_count,
      projection_profiles.get_by_degree(), pitch, projection_matrices_.data(), function_count,
      forcing, function_count});
}

void RadialOperators::for_each_degree(const std::function<void(int)>& function) const {
  exec::run_in_parallel(device_.threads(), degrees_.size(),
                        [&](int n) { function(degrees_.end - 1 - n); });
}

} // namespace barocline::shell
