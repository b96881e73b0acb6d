#include <barocline/numerics/spherical/transform.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/python/bindings.hpp>

#include <complex>
#include <fmt/format.h>
#include <mutex>

namespace barocline::python {
namespace {

using numerics::CopyStridedMatrix, numerics::Sphere, numerics::SphericalTransform;

using Inputs = std::vector<nb::ndarray<nb::ro, nb::c_contig>>;
using Outputs = std::vector<nb::ndarray<nb::c_contig>>;

Sphere make_sphere(int degree, int symmetry, int latitudes, int longitudes) {
  constexpr int max_degree = 8191, max_point_count = 4 * (max_degree + 1);
  if (degree < 1 || degree > max_degree)
    throw InputError(fmt::format("lmax: expected 1 to {}, got {}", max_degree, degree));
  if (symmetry < 1 || symmetry > degree)
    throw InputError(fmt::format("symmetry: expected 1 to lmax = {}, got {}", degree, symmetry));
  if (std::min(latitudes, longitudes) < 0 || std::max(latitudes, longitudes) > max_point_count)
    throw InputError(fmt::format("latitudes and longitudes: expected 1 to {}, got {} and {}",
                                 max_point_count, latitudes, longitudes));
  Sphere sphere = Sphere::dealiased(degree, symmetry);
  if (latitudes > 0) sphere.latitude_count = latitudes;
  if (longitudes > 0) sphere.longitude_count = longitudes;
  return sphere;
}

/// Transforms between complex coefficients on (..., mode) and values on (..., latitude, longitude).
/// Arrays are on the host or on the transform's GPU. One field is a scalar; two are a tangent
/// vector.
class Transform {
public:
  Transform(int degree, int symmetry, int latitudes, int longitudes, const std::string& device,
            int threads)
      : sphere_(make_sphere(degree, symmetry, latitudes, longitudes)),
        resources_(select_resources(*ranks_, device, threads)) {
    prepare_buffers(1, 1);
  }

  const Sphere& get_sphere() const { return sphere_; }

  void synthesise(const Inputs& coefficients, const Outputs& grids) {
    const int levels = check_arrays(coefficients, grids);
    const std::scoped_lock lock(mutex_);
    const numerics::Spectra spectra = prepare_buffers(grids.size(), levels);
    const int real_count = 2 * sphere_.count_modes();
    for (int n = 0; n < spectra.field_count; ++n)
      get_device().run(CopyStridedMatrix{{levels, real_count, 1},
                                         get_device_pointer(coefficients[n]),
                                         {real_count, 1},
                                         spectra.data + std::int64_t{n} * levels,
                                         {1, std::int64_t{spectra.slot_count} * levels}});
    transform_->synthesise(spectra, grid_.data());
    for (std::size_t n = 0; n < grids.size(); ++n)
      copy_output(grid_.data() + n * grids[n].size(), grids[n]);
  }

  void analyse(const Inputs& grids, const Outputs& coefficients) {
    const int levels = check_arrays(coefficients, grids);
    const std::scoped_lock lock(mutex_);
    const numerics::Spectra spectra = prepare_buffers(grids.size(), levels);
    for (std::size_t n = 0; n < grids.size(); ++n)
      copy_input(grids[n], grid_.data() + n * grids[n].size());
    transform_->analyse(grid_.data(), spectra);
    const int real_count = 2 * sphere_.count_modes();
    for (int n = 0; n < spectra.field_count; ++n) {
      get_device().run(CopyStridedMatrix{{real_count, levels, 1},
                                         spectra.data + std::int64_t{n} * levels,
                                         {std::int64_t{spectra.slot_count} * levels, 1},
                                         staging_.data(),
                                         {1, real_count}});
      copy_output(staging_.data(), coefficients[n]);
    }
  }

private:
  exec::Device& get_device() const { return *resources_.device; }

  template <class Tensor> bool is_on_host(const Tensor& array) const {
    if (array.device_type() == nb::device::cpu::value) return true;
    if (!get_device().is_gpu() || array.device_id() != get_device().get_gpu_index())
      throw InputError(fmt::format("expected an array on the transform's device, got one on GPU {}",
                                   array.device_id()));
    return false;
  }

  /// Checks the types and sizes of the arrays, and returns the batch size.
  int check_arrays(const auto& coefficients, const auto& grids) const {
    const std::size_t levels = grids.at(0).size() / sphere_.count_points();
    for (std::size_t n = 0; n < grids.size(); ++n)
      if (grids[n].dtype() != nb::dtype<double>() ||
          std::cmp_not_equal(grids[n].size(), levels * sphere_.count_points()) ||
          coefficients.at(n).dtype() != nb::dtype<std::complex<double>>() ||
          coefficients[n].size() != levels * sphere_.count_modes())
        throw InputError(
            "expected float64 values and complex128 coefficients with the same batch size");
    if (levels > INT32_MAX)
      throw InputError(fmt::format("batch size: expected at most {}, got {}", INT32_MAX, levels));
    return static_cast<int>(levels);
  }

  void copy_on_device(const void* source, void* destination, std::size_t bytes) {
    const auto row = static_cast<int>(bytes / sizeof(double) / size_.levels);
    get_device().run(CopyStridedMatrix{{row, size_.levels, 1},
                                       static_cast<const double*>(source),
                                       {1, row},
                                       static_cast<double*>(destination),
                                       {1, row}});
  }
  void copy_input(const Inputs::value_type& source, double* destination) {
    if (is_on_host(source) && get_device().is_gpu())
      get_device().copy(exec::Direction::to_device, destination, source.data(), source.nbytes());
    else copy_on_device(source.data(), destination, source.nbytes());
  }
  const double* get_device_pointer(const Inputs::value_type& array) {
    if (is_on_host(array) != get_device().is_gpu()) return static_cast<const double*>(array.data());
    copy_input(array, staging_.data());
    return staging_.data();
  }
  void copy_output(const double* source, const Outputs::value_type& destination) {
    if (is_on_host(destination) && get_device().is_gpu())
      get_device().copy(exec::Direction::to_host, destination.data(), source, destination.nbytes());
    else copy_on_device(source, destination.data(), destination.nbytes());
    get_device().synchronise();
  }

  /// Allocates the buffers and tables, unless they exist for this batch size.
  numerics::Spectra prepare_buffers(std::size_t fields, std::size_t levels) {
    get_device().synchronise();
    if (!transform_ || std::cmp_not_equal(levels, size_.levels) ||
        std::cmp_greater(fields, size_.inputs)) {
      transform_.reset();
      coefficients_ = {};
      staging_ = {};
      grid_ = {};
      size_ = {static_cast<int>(levels), static_cast<int>(fields), static_cast<int>(fields)};
      const std::size_t coefficient_count = 2 * fields * levels * sphere_.count_modes(),
                        points = fields * levels * sphere_.count_points();
      if (SphericalTransform::estimate_bytes(sphere_, size_) +
              sizeof(double) * static_cast<double>(2 * coefficient_count + points) >
          static_cast<double>(get_device().get_free_memory()))
        throw InputError(fmt::format("batch size: expected one that fits the memory of {}, got {}",
                                     get_device().get_name(), levels));
      coefficients_ = {get_device(), coefficient_count};
      staging_ = {get_device(), coefficient_count / fields};
      grid_ = {get_device(), points};
      transform_ = std::make_unique<SphericalTransform>(get_device(), sphere_, size_);
    }
    numerics::Spectra spectra{coefficients_.data(), static_cast<int>(fields), size_.levels};
    return fields == 1 ? spectra.scalar(0) : spectra.tangent(0, 1);
  }

  std::mutex mutex_;
  Sphere sphere_;
  std::unique_ptr<parallel::Communicator> ranks_ = parallel::make_serial_communicator();
  parallel::ExecutionResources resources_;
  SphericalTransform::Size size_;
  exec::Buffer<double> coefficients_, staging_, grid_;
  std::unique_ptr<SphericalTransform> transform_;
};

/// The colatitude (radians) and quadrature weight of each Gauss node, from south to north.
std::vector<std::pair<double, double>> get_gauss_nodes(const Transform& transform) {
  std::vector<std::pair<double, double>> nodes;
  for (const numerics::GaussNode& node :
       numerics::compute_gauss_nodes(transform.get_sphere().latitude_count))
    nodes.emplace_back(node.colatitude.compute_angle(), node.weight);
  std::ranges::reverse(nodes);
  return nodes;
}

} // namespace

void bind_transform(nb::module_& module) {
  nb::class_<Transform>(module, "Transform")
      .def(nb::init<int, int, int, int, const std::string&, int>())
      .def_prop_ro("nodes", get_gauss_nodes)
      .def_prop_ro(
          "longitudes",
          [](const Transform& transform) { return transform.get_sphere().longitude_count; })
      .def("synthesise", &Transform::synthesise, nb::arg(), nb::arg().noconvert(), WithoutGil())
      .def("analyse", &Transform::analyse, nb::arg(), nb::arg().noconvert(), WithoutGil());
}

} // namespace barocline::python
