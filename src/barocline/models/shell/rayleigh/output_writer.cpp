#include <barocline/models/shell/rayleigh/output_writer.hpp>

#include <barocline/models/shell/diagnostics/evaluation/point_sampler.hpp>
#include <barocline/models/shell/diagnostics/reductions.hpp>

#include <Eigen/Core>
#include <ranges>

namespace barocline::shell::rayleigh {
namespace {

using Integers = std::vector<std::int32_t>;
using Reals = std::vector<double>;

std::int32_t count_values(const auto& values) { return static_cast<std::int32_t>(values.size()); }

Reals transform_values(Reals values, double (*function)(double)) {
  std::ranges::transform(values, values.begin(), function);
  return values;
}

Reals compute_cosines_of_colatitude(const Reals& latitudes) {
  return transform_values(latitudes,
                          [](double latitude) { return std::sin(convert_to_radians(latitude)); });
}

/// The index in `grid`, from 1, of the point that is nearest to each of `points`.
Integers find_grid_indices(const Reals& points, const Reals& grid) {
  Integers indices;
  for (const double point : points) {
    const auto nearest =
        std::ranges::min_element(grid, {}, [&](double other) { return std::abs(other - point); });
    indices.push_back(static_cast<std::int32_t>(nearest - grid.begin()) + 1);
  }
  return indices;
}

/// The coordinates of a stream's variables, slowest first. Those that they lack are empty.
struct Coordinates {
  Reals radii, rows, columns; ///< the last two are latitudes and longitudes, or degrees and orders
  bool is_mean_profile; ///< whether it is from stats.nc: ascending, and without higher moments

  explicit Coordinates(const ExportedStream& stream) {
    const std::vector<io::NetcdfFile::Dimension> dimensions =
        stream.file.get_dimensions(stream.file.get_variable_id(
            stream.variables.begin()->second + stream.kind.list_part_suffixes()[0]));
    for (const auto& [values, dimension] :
         std::views::zip(std::array{&radii, &rows, &columns}, dimensions | std::views::drop(1)))
      *values = stream.file.read_all(stream.file.get_variable_id(dimension.name));
    is_mean_profile = dimensions.size() == 2;
    if (is_mean_profile) std::ranges::reverse(radii);
  }
};

void write_header(const ExportedStream& stream, const Coordinates& coordinates,
                  std::int32_t record_count, const ExportGrid& grid, BinaryWriter& writer) {
  using enum Layout;
  const Layout layout = stream.kind.layout;
  const auto& [radii, rows, columns, is_mean_profile] = coordinates;
  const std::int32_t nr = count_values(radii), row_count = count_values(rows),
                     column_count = count_values(columns), nq = count_values(stream.variables);
  constexpr std::int32_t radial_block_count = 1;
  const std::map<Layout, Integers> sizes{{volume_means, {nq}},
                                         {sphere_moments, {nr, nq, radial_block_count}},
                                         {zonal_means, {nr, row_count, nq}},
                                         {spheres, {row_count, nr, nq}},
                                         {equator, {column_count, nr, nq}},
                                         {meridians, {nr, row_count, column_count, nq}},
                                         {probes, {nr, row_count, column_count, nq}},
                                         {spectra, {row_count - 1, nr, nq}},
                                         {modes, {row_count, nr, nq}}};
  const auto is_one_of = [&](std::initializer_list<Layout> layouts) {
    return std::ranges::contains(layouts, layout);
  };
  writer.write_integers(
      {BinaryWriter::byte_order_tag, layout == sphere_moments ? 6 : 5, record_count});
  writer.write_integers(sizes.at(layout));
  writer.write_integers({std::from_range, stream.variables | std::views::keys});
  writer.write_reals(radii);
  if (is_one_of({spheres, probes, spectra, modes}))
    writer.write_integers(find_grid_indices(radii, grid.radii));
  if (is_one_of({zonal_means, spheres, meridians, probes}))
    writer.write_reals(compute_cosines_of_colatitude(rows));
  if (layout == probes) {
    writer.write_integers(find_grid_indices(rows, grid.latitudes));
    writer.write_reals(transform_values(columns, convert_to_radians));
  }
  if (is_one_of({meridians, probes}))
    writer.write_integers(find_grid_indices(columns, grid.longitudes));
  if (layout == modes) writer.write_integers({rows.begin(), rows.end()});
}

/// Expands the orders of a sector, and orders the harmonics on each sphere as `layout` does.
Reals arrange_harmonics(Layout layout, const Coordinates& coordinates, const Reals& values) {
  const Reals &degrees = coordinates.rows, &orders = coordinates.columns;
  Reals arranged;
  for (const auto sphere : values | std::views::chunk(degrees.size() * orders.size())) {
    std::size_t first = arranged.size();
    for (std::size_t row = 0; row < degrees.size(); ++row) {
      const auto degree = static_cast<std::size_t>(degrees[row]);
      // A spectrum is a square whose faster index is the degree. Modes are a row for each degree.
      const bool is_square = layout == Layout::spectra;
      arranged.resize(first + (is_square ? degrees.size() * degrees.size() : degree + 1));
      for (std::size_t column = 0; column < orders.size() && orders[column] <= degrees[row];
           ++column) {
        const auto order = static_cast<std::size_t>(orders[column]);
        arranged[first + (is_square ? order * degrees.size() + row : order)] =
            sphere[static_cast<std::ptrdiff_t>(row * orders.size() + column)];
      }
      if (!is_square) first = arranged.size();
    }
  }
  return arranged;
}

/// Converts the values of one variable in one record to Rayleigh's order.
Reals arrange_values(Layout layout, const Coordinates& coordinates, Reals values) {
  const std::size_t nr = coordinates.radii.size(), column_count = coordinates.columns.size();
  if (layout == Layout::spectra || layout == Layout::modes)
    return arrange_harmonics(layout, coordinates, values);
  if (layout == Layout::sphere_moments) {
    Reals moments(Reduction::moment_count * nr, NAN);
    if (coordinates.is_mean_profile) std::ranges::reverse_copy(values, moments.begin());
    else
      for (std::size_t index = 0; index < moments.size(); ++index)
        moments[index] = values.at(index % nr * Reduction::moment_count + index / nr);
    return moments;
  }
  if (layout != Layout::equator) return values;
  Reals means(nr * column_count);
  const std::size_t row_count = coordinates.rows.size();
  for (std::size_t index = 0; index < values.size(); ++index)
    means[index / (row_count * column_count) * column_count + index % column_count] +=
        values[index] / static_cast<double>(row_count);
  return means;
}

} // namespace

BinaryWriter::BinaryWriter(const std::filesystem::path& path) {
  file_.exceptions(std::ios::failbit | std::ios::badbit);
  file_.open(path, std::ios::binary);
}

void BinaryWriter::write_bytes(std::span<const std::byte> bytes) {
  file_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
}

void write_records(const ExportedStream& stream, std::span<const ExportedRecord> records,
                   const ExportGrid& grid, BinaryWriter& writer) {
  const Coordinates coordinates(stream);
  write_header(stream, coordinates, count_values(records), grid, writer);
  for (const ExportedRecord& record : records) {
    for (const std::string& suffix : stream.kind.list_part_suffixes())
      for (const auto& [code, name] : stream.variables) {
        const int variable = stream.file.get_variable_id(name + suffix);
        io::NetcdfFile::Block block = stream.file.get_full_block(variable);
        block.start[0] = record.index;
        block.count[0] = 1;
        Reals values(std::ranges::fold_left(block.count, std::size_t{1}, std::multiplies{}));
        stream.file.read(variable, block, values.data());
        writer.write_reals(arrange_values(stream.kind.layout, coordinates, std::move(values)));
      }
    writer.write_reals(std::array{record.time});
    writer.write_integers({record.iteration});
  }
}

void write_volume_grid(const ExportGrid& grid, BinaryWriter& writer) {
  writer.write_integers({BinaryWriter::byte_order_tag, count_values(grid.radii),
                         count_values(grid.latitudes), count_values(grid.longitudes)});
  writer.write_reals(grid.radii);
  writer.write_reals(transform_values(
      grid.latitudes, [](double latitude) { return convert_to_radians(90 - latitude); }));
}

void write_volume(const io::NetcdfFile& file, int variable, std::size_t record, bool is_odd,
                  const Config& config, const ExportGrid& grid, BinaryWriter& writer) {
  using Eigen::MatrixXd; // its columns are the rows of the arrays
  const numerics::Sphere& sphere = config.sphere;
  const auto make_matrix = [](const Reals& values, Eigen::Index column_count) {
    return MatrixXd(MatrixXd::Map(values.data(), std::ssize(values) / column_count, column_count));
  };
  const SampleWeights weights(sphere, transform_values(grid.latitudes, convert_to_radians),
                              transform_values(grid.longitudes, convert_to_radians));
  std::array<MatrixXd, 2> along_longitude, along_latitude;
  for (const int side : {0, 1}) {
    along_longitude.at(side) =
        make_matrix(weights.longitude_weights.at(side), sphere.longitude_count);
    along_latitude.at(side) =
        make_matrix(weights.latitude_weights.at(side), sphere.latitude_count).transpose();
  }
  if (is_odd) along_latitude[1] *= -1;

  // Each pass over the stored spheres gives as many of the new ones as fit in this memory.
  constexpr std::int64_t max_bytes = 1 << 30;
  const std::int64_t spheres_per_pass =
      std::max<std::int64_t>(1, max_bytes / 8 / sphere.count_points());
  MatrixXd stored(sphere.longitude_count, sphere.latitude_count);
  for (const auto radii : grid.radii | std::views::chunk(spheres_per_pass)) {
    std::vector<std::pair<Reals, MatrixXd>> spheres;
    for (const double r : radii)
      spheres.emplace_back(config.basis.compute_interpolation_weights(std::clamp(
                               r, config.radii.points.front(), config.radii.points.back())),
                           MatrixXd::Zero(stored.rows(), stored.cols()));
    for (std::size_t k = 0; k < config.levels.size(); ++k) {
      io::NetcdfFile::Block block = file.get_full_block(variable);
      block.start = {record, k, 0, 0};
      block.count[0] = block.count[1] = 1;
      file.read(variable, block, stored.data());
      for (auto& [radial_weights, values] : spheres) values += radial_weights[k] * stored;
    }
    for (const auto& [radial_weights, values] : spheres) {
      const MatrixXd result = along_longitude[0] * values * along_latitude[0] +
                              along_longitude[1] * values * along_latitude[1];
      writer.write_reals({result.data(), static_cast<std::size_t>(result.size())});
    }
  }
}

} // namespace barocline::shell::rayleigh
