// The resolution and the radii of a main_input.

#include <barocline/models/shell/rayleigh/main_input.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>

namespace barocline::shell::rayleigh {
namespace {

constexpr int max_radius_count = 1024, max_degree = 8191; // the limits of grid.nr and grid.lmax

/// Rayleigh marks the unused elements of an array with a value of at most 0.
template <class T> std::vector<T> read_positive_values(MainInput& file, const std::string& name) {
  std::vector<T> values = file.get_list<T>(name);
  std::erase_if(values, [](T value) { return value <= 0; });
  return values;
}

/// The numbers of points in the sections of a nonuniform finite-difference grid.
std::vector<int> read_section_sizes(MainInput& file) {
  return file.get_flag("chebyshev", true) ? std::vector<int>()
                                          : read_positive_values<int>(file, "nr_count");
}

std::int64_t count_radii(MainInput& file) {
  std::vector<int> counts = read_positive_values<int>(file, "ncheby");
  if (const std::int64_t domain_count = file.get_value("n_uniform_domains", 1);
      domain_count > 1 && !counts.empty())
    return domain_count * counts.front();
  if (counts.empty()) counts = read_section_sizes(file);
  if (counts.empty()) return file.get_value("n_r", -1);
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

/// The numbers of points in the Chebyshev domains, from the innermost.
std::vector<int> read_domain_sizes(MainInput& file) {
  const int domain_count = std::clamp(file.get_value("n_uniform_domains", 1), 1, file.nr);
  std::vector<int> sizes = read_positive_values<int>(file, "ncheby");
  if (domain_count > 1 || sizes.empty()) sizes.assign(domain_count, file.nr / domain_count);
  return sizes;
}

/// The radii between and around the Chebyshev domains, or nothing if they are evenly spaced.
std::vector<double> read_domain_bounds(MainInput& file) {
  std::vector<double> bounds = read_positive_values<double>(file, "domain_bounds");
  const std::size_t domain_count = read_positive_values<int>(file, "ncheby").size();
  if (bounds.empty() || file.get_value("n_uniform_domains", 1) > 1 ||
      (domain_count == 0 && bounds.size() <= 2) ||
      (file.get_flag("uniform_bounds") && bounds.size() <= domain_count))
    return {};
  if (bounds.size() == domain_count + 1 && std::ranges::is_sorted(bounds)) return bounds;
  file.report_error("domain_bounds",
                    fmt::format("expected {} increasing radii, one more than ncheby has, got {}",
                                domain_count + 1, bounds));
  return {};
}

std::vector<double> compute_finite_difference_radii(MainInput& file) {
  const std::vector<int> sizes = read_section_sizes(file);
  const std::vector<double> weights = read_positive_values<double>(file, "dr_weights");
  std::vector<double> radii;
  if (sizes.size() != weights.size() && !sizes.empty())
    file.report_error("dr_weights",
                      fmt::format("expected {} positive values, as in nr_count, got {}",
                                  sizes.size(), weights.size()));
  else
    for (std::size_t section = 0; section < sizes.size(); ++section)
      radii.insert(radii.end(), std::min(sizes[section], file.nr), weights[section]);
  radii.resize(file.nr, 1);
  radii.front() = 0;
  std::partial_sum(radii.begin(), radii.end(), radii.begin());
  const double total = radii.back();
  for (double& radius : radii)
    radius = std::lerp(file.inner_radius, file.outer_radius, radius / total);
  return radii;
}

std::vector<double> compute_chebyshev_radii(MainInput& file) {
  const std::vector<int> sizes = read_domain_sizes(file);
  const std::vector<double> bounds = read_domain_bounds(file);
  const auto get_bound = [&](std::size_t index) {
    return bounds.empty()
               ? std::lerp(file.inner_radius, file.outer_radius, 1.0 * index / sizes.size())
               : bounds[index];
  };
  std::vector<double> radii;
  for (std::size_t domain = 0; domain < sizes.size(); ++domain)
    radii.append_range(
        compute_domain_radii(get_bound(domain), get_bound(domain + 1), sizes[domain]));
  return radii;
}

} // namespace

void translate_grid(MainInput& file) {
  const std::int64_t nr = count_radii(file);
  if (nr < 1)
    file.report_error("n_r", file.has("n_r") ? fmt::format("expected a positive count, got {}", nr)
                                             : "expected a value, got none");

  std::int64_t degree = file.get_value("l_max", -1);
  if (degree <= 0) degree = std::int64_t{file.get_value("n_l", 0)} - 1;
  const std::int64_t latitudes = degree > 0 ? 3 * (degree + 1) / 2 : file.get_value("n_theta", -1);
  if (degree <= 0) degree = 2 * latitudes / 3 - 1;
  if (degree < 1)
    file.report_error("n_theta",
                      fmt::format("expected at least 3 unless l_max is set, got {}",
                                  file.has("n_theta") ? std::to_string(latitudes) : "none"));
  else file.set_key("grid.lmax", degree);

  // Counts outside these limits are errors of the draft, and must not size any array.
  file.nr = static_cast<int>(std::clamp<std::int64_t>(nr, 2, max_radius_count));
  file.degree = static_cast<int>(std::clamp<std::int64_t>(degree, 1, max_degree));
  file.latitude_count = static_cast<int>(std::clamp<std::int64_t>(latitudes, 1, 2L * max_degree));

  file.add_difference("l_max: Rayleigh zeroes that degree, and discards a third of the Chebyshev "
                      "polynomials; Barocline keeps all");
  if (!file.get_flag("chebyshev", true))
    file.add_difference(fmt::format("chebyshev: Rayleigh uses finite differences along r; "
                                    "Barocline uses {} Chebyshev polynomials",
                                    nr));
}

std::vector<Subdomain> list_subdomains(MainInput& file) {
  constexpr int min_radius_count = 6; // the limit of a subdomain
  const Subdomain shell{file.inner_radius, file.outer_radius, file.nr};
  if (!file.get_flag("chebyshev", true) || count_radii(file) != file.nr) return {shell};
  const std::vector<double> radii = compute_chebyshev_radii(file);
  const std::vector<int> sizes = read_domain_sizes(file);
  if (std::ranges::min(sizes) < min_radius_count || radii.front() != file.inner_radius ||
      radii.back() != file.outer_radius)
    return {shell};
  std::vector<Subdomain> subdomains;
  for (int first = 0; const int size : sizes) {
    subdomains.push_back({radii[first], radii[first + size - 1], size});
    first += size;
  }
  return subdomains;
}

void translate_subdomains(MainInput& file) {
  const std::vector<Subdomain> subdomains = list_subdomains(file);
  // The radius of an interface belongs to two of Rayleigh's domains, and counts once here.
  if (const std::int64_t nr = count_radii(file); nr >= 1)
    file.set_key("grid.nr", nr + 1 - std::ssize(subdomains));
  if (subdomains.size() == 1) {
    if (file.get_flag("chebyshev", true) && read_domain_sizes(file).size() > 1)
      file.add_difference(fmt::format("ncheby: Rayleigh stacks {} Chebyshev domains; Barocline "
                                      "merges them into one domain of {} radii",
                                      read_domain_sizes(file).size(), file.nr));
    return;
  }
  std::vector<double> interfaces, weights;
  for (const Subdomain& subdomain : subdomains) {
    interfaces.push_back(subdomain.outer_radius);
    weights.push_back(subdomain.radius_count);
  }
  interfaces.pop_back();
  file.set_key("grid.interfaces", interfaces);
  file.set_key("grid.subdomain_weights", weights);
}

void translate_radii(MainInput& file) {
  const std::vector<double> bounds = read_domain_bounds(file);
  const double ratio = file.get_value("aspect_ratio", -1.0),
               depth = file.get_value("shell_depth", -1.0);
  const std::size_t error_count = file.errors.size();
  if (!bounds.empty()) {
    file.inner_radius = bounds.front();
    file.outer_radius = bounds.back();
  } else if (ratio > 0 && depth > 0) {
    if (ratio >= 1)
      file.report_error("aspect_ratio", fmt::format("expected less than 1, got {}", ratio));
    file.outer_radius = depth / (1 - ratio);
    file.inner_radius = ratio * file.outer_radius;
  } else {
    file.inner_radius = file.get_required("rmin");
    file.outer_radius = file.get_required("rmax");
  }
  if (file.errors.size() == error_count &&
      (file.inner_radius <= 0 || file.inner_radius >= file.outer_radius))
    file.report_error("rmin", fmt::format("expected a value between 0 and rmax = {}, got {}",
                                          file.outer_radius, file.inner_radius));
  if (file.errors.size() > error_count)
    std::tie(file.inner_radius, file.outer_radius) = std::pair{1, 2};
  file.set_key("domain.inner_radius", file.inner_radius);
  file.set_key("domain.outer_radius", file.outer_radius);
}

std::vector<double> compute_grid_radii(MainInput& file) {
  if (count_radii(file) != file.nr)
    return {file.outer_radius, file.inner_radius}; // the count is an error
  std::vector<double> radii = file.get_flag("chebyshev", true)
                                  ? compute_chebyshev_radii(file)
                                  : compute_finite_difference_radii(file);
  std::ranges::reverse(radii);
  return radii;
}

RadialGrid make_radial_grid(MainInput& file) {
  return {compute_grid_radii(file),
          file.get_flag("chebyshev", true) ? GridKind::chebyshev : GridKind::finite_difference,
          file.source};
}

} // namespace barocline::shell::rayleigh
