#pragma once
// Statistics that reduce a quantity on the grid: samples, means, moments and spectra.

#include <barocline/io/netcdf/record_file.hpp>
#include <barocline/models/shell/diagnostics/formulas/quantities.hpp>

namespace barocline::shell {

/// A validated reduction of several quantities.
struct Reduction {
  static constexpr int moment_count = 4;

  /// One of the statistics that each quantity gives, such as the real part of its harmonics.
  struct Part {
    std::string suffix, description;
    std::vector<std::string> dimensions{};
  };
  struct Member {
    Quantity quantity;
    std::vector<int> nodes; ///< the components of a vector in a spectrum, or the central moments
  };

  ReductionType type;
  std::vector<Part> parts;
  std::vector<double> radii;                     ///< for a spectrum, the bounds of its layer
  std::vector<double> latitudes{}, longitudes{}; ///< in radians
  std::vector<int> degrees{};
  std::vector<io::Coordinate> coordinates{};
  std::vector<Member> members{};

  /// A vector gives a member for each component, except in a spectrum.
  void add_quantity(const Quantity& quantity);
  io::Variable make_metadata(const Member& member, const Part& part) const;
};

/// 0, `step`, 2 `step` and so on.
std::vector<double> make_sequence(int count, double step);
/// In degrees, from south to north.
std::vector<double> list_gauss_latitudes(int count);
inline double convert_to_radians(double degrees) { return degrees * (std::numbers::pi / 180); }

/// Throws InputError.
Reduction make_reduction(const Config& config, const ReductionParameters& parameters,
                         Quantities& quantities);

} // namespace barocline::shell
