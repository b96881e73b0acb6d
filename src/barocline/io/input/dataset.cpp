#include <barocline/io/input/dataset.hpp>

#include <barocline/core/box.hpp>
#include <barocline/core/errors.hpp>
#include <barocline/core/row_bands.hpp>
#include <barocline/core/text.hpp>
#include <barocline/numerics/field.hpp>

#include <algorithm>
#include <fmt/format.h>
#include <regex>

namespace barocline::io {
namespace {

CfVariable open_variable(const NetcdfFile& file, const std::string& name,
                         const CfOptions& options) {
  constexpr std::size_t max_length = 1000000;
  CfVariable variable(file, name, options);
  for (const NetcdfFile::Dimension& dimension : file.get_dimensions(variable.get_id()))
    if (dimension.length > max_length)
      throw InputError(fmt::format("{}: expected at most {} points along {}, got {}",
                                   variable.get_label(), max_length, dimension.name,
                                   dimension.length));
  // Fill values of 1e20 and more are often not declared.
  variable.set_fill_threshold(1e19);
  return variable;
}

/// The name of a 2-D longitude (x) or latitude (y) on the variable's own dimensions, or "".
std::string find_2d_coordinate(const CfVariable& variable, DimensionRole role) {
  const NetcdfFile& file = variable.get_file();
  std::vector<int> candidates = list_auxiliary_coordinates(file, variable.get_id());
  for (const char* name : {"nav_lon", "nav_lat", "lon", "lat", "longitude", "latitude"})
    if (const auto id = file.find_variable(name)) candidates.push_back(*id);
  for (const int id : candidates) {
    const auto dimensions = file.get_dimensions(id);
    const auto has_axis = [&](DimensionRole axis) {
      const auto dimension = variable.find_dimension(axis);
      return dimension &&
             std::ranges::contains(dimensions, dimension->name, &NetcdfFile::Dimension::name);
    };
    if (dimensions.size() == 2 && has_axis(DimensionRole::x) && has_axis(DimensionRole::y) &&
        identify_coordinate(file, id) == role)
      return file.get_variable_name(id);
  }
  return {};
}

VariableMetadata read_metadata(const CfVariable& variable) {
  VariableMetadata metadata{.units = variable.get_units(),
                            .is_applied = variable.get_options().applies_metadata,
                            .axes = variable.get_options().axes};
  if (!metadata.is_applied) return metadata;
  std::ranges::transform(exec::all_axes, metadata.coordinates.begin(),
                         [&](Axis axis) { return variable.read_coordinate(axis); });
  const std::string longitude = find_2d_coordinate(variable, DimensionRole::x);
  const std::string latitude = find_2d_coordinate(variable, DimensionRole::y);
  if (!longitude.empty() && !latitude.empty()) {
    metadata.longitude_name = longitude;
    metadata.latitude_name = latitude;
  }
  return metadata;
}

/// Restricts a piece to the subdomain that its NEMO rank owned. Returns the number of subdomains.
std::size_t locate_subdomain(const NetcdfFile& file, RecordData& data) {
  const auto read_index_pair = [&](const std::string& name) {
    std::vector<double> numbers = file.get_numbers_attribute(NetcdfFile::global, "DOMAIN_" + name);
    numbers.resize(2);
    const auto to_index = [](double number) {
      return std::abs(number) < 1e9 ? static_cast<int>(number) : 0;
    };
    return Index3{to_index(numbers[0]), to_index(numbers[1]), 0};
  };
  const Index3 levels{0, 0, data.cells.z};
  const int count = read_index_pair("number_total").x;
  if (count < 2 || data.cells != read_index_pair("size_local") + levels ||
      data.cells == read_index_pair("size_global") + levels)
    return 1;
  RecordData::Piece& piece = data.pieces.front();
  piece.origin = read_index_pair("position_first") - Index3{1, 1, 0};
  piece.global_box = {piece.origin + read_index_pair("halo_size_start"),
                      data.cells - read_index_pair("halo_size_start") -
                          read_index_pair("halo_size_end")};
  data.cells = read_index_pair("size_global") + levels;
  return count;
}

/// OGSTM reads a record's time from the file name alone.
std::optional<Timestamp> parse_name_timestamp(const std::filesystem::path& path) {
  static const std::regex pattern(R"((\d{4}|yyyy)(\d{4}-\d\d:\d\d:\d\d))");
  const std::string name = path.filename();
  std::smatch parts;
  if (!std::regex_search(name, parts, pattern)) return {};
  const bool is_yearly = parts.str(1) == "yyyy";
  const CfTime time{"seconds since " + (is_yearly ? "2000" : parts.str(1)) + parts.str(2), {}, 0};
  return Timestamp{{time, time, time, time}, is_yearly};
}

std::vector<Timestamp> read_timestamps(const CfVariable& variable) {
  if (const auto name_timestamp = parse_name_timestamp(variable.get_file().path());
      name_timestamp && variable.get_record_count() == 1)
    return {*name_timestamp};
  std::vector<Timestamp> timestamps;
  for (RecordTime& time : read_record_times(variable)) timestamps.push_back({std::move(time)});
  return timestamps;
}

/// Opens a piece's variable, with the orientation and the unit conversion of `data`.
CfVariable open_piece(const NetcdfFile& file, const RecordData& data,
                      const RecordData::Piece& piece) {
  // The file may have been replaced since the run started.
  file.check_not_truncated();
  CfVariable variable =
      open_variable(file, data.name, {data.metadata->axes, data.metadata->is_applied});
  if (variable.get_cells() != piece.cells || variable.get_units() != data.metadata->units)
    throw InputError(variable.get_label() +
                     " has changed its shape or units since the run started");
  for (const Axis axis : exec::all_axes)
    if (data.is_reversed[axis]) variable.reverse_axis(axis);
  variable.set_conversion(data.conversion);
  return variable;
}

/// Visits `box`, in global indices, without holding the library's mutex. Returns false, and visits
/// nothing, if only the library can read it.
bool visit_chunks(const RecordData& data, const RecordData::Piece& piece, const Box& box,
                  int threads, const BlockVisitor& visit) {
  const std::optional<ChunkReader> reader = [&] {
    const auto lock = NetcdfFile::lock_library();
    const NetcdfFile file(piece.path, NetcdfFile::Mode::read);
    return open_piece(file, data, piece)
        .make_chunk_reader(data.record, {box.start - piece.origin, box.cells});
  }();
  if (!reader) return false;
  reader->visit_blocks(threads, [&](ValueBlock block) {
    block.box.start = block.box.start + piece.origin;
    visit(block);
  });
  return true;
}

void read_piece(const RecordData& data, const RecordData::Piece& piece, const Box& box,
                std::vector<double>& values, int threads) {
  values.resize(box.size());
  const auto copy_block = [&](const ValueBlock& block) {
    const Index3 start = block.box.start, end = start + block.box.cells;
    for (int z = start.z; z < end.z; ++z)
      for (int y = start.y; y < end.y; ++y)
        block.decode_row(
            y, z, &values[exec::get_linear_index(box.cells, Index3{start.x, y, z} - box.start)]);
  };
  if (values.empty() || visit_chunks(data, piece, box, threads, copy_block)) return;
  const auto lock = NetcdfFile::lock_library();
  const NetcdfFile file(piece.path, NetcdfFile::Mode::read);
  open_piece(file, data, piece)
      .read(data.record, {box.start - piece.origin, box.cells}, values, threads);
}

bool contains_box(const RecordData::Piece& piece, const Box& box) {
  return exec::intersect_boxes(piece.global_box, box).size() == box.size();
}

} // namespace

std::vector<double> VariableMetadata::compute_depths() const {
  const CfCoordinate& vertical = get_coordinate(Axis::z);
  std::vector<double> depths = vertical.values;
  if (depths.empty()) return depths;
  // Negative values are heights regardless of `positive`, and a coordinate named depth is a depth.
  if (std::ranges::max(depths) <= 0 ||
      (vertical.is_depth == false && !to_lower_case(vertical.name).contains("depth")))
    std::ranges::transform(depths, depths.begin(), std::negate{});
  return depths;
}

void RecordData::convert_to(const ExpectedUnit& unit) try {
  conversion = unit.get_conversion(metadata->units);
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", get_label(), error.what()));
}

void RecordData::read_box(const Box& box, std::vector<double>& values, int threads) const {
  if (compute_box) {
    compute_box(box, values, threads);
    if (conversion == UnitConversion{}) return;
    for (double& value : values) value = value * conversion.scale + conversion.offset;
    return;
  }
  if (contains_box(pieces.front(), box))
    return read_piece(*this, pieces.front(), box, values, threads);
  values.assign(box.size(), NAN);
  std::vector<double> piece_values;
  for (const Piece& piece : pieces) {
    const Box piece_box = exec::intersect_boxes(piece.global_box, box);
    if (piece_box.size() == 0) continue;
    read_piece(*this, piece, piece_box, piece_values, threads);
    for (std::int64_t offset = 0; offset < std::ssize(piece_values); offset += piece_box.cells.x)
      std::copy_n(
          &piece_values[offset], piece_box.cells.x,
          &values[exec::get_linear_index(box.cells, piece_box.get_cell(offset) - box.start)]);
  }
}

void RecordData::visit_blocks(const Box& box, int threads, const BlockVisitor& visit) const {
  if (box.size() == 0) return;
  if (!compute_box && contains_box(pieces.front(), box) &&
      visit_chunks(*this, pieces.front(), box, threads, visit))
    return;
  constexpr std::int64_t cells_per_slab = 1 << 22;
  std::vector<double> values;
  for (const Box& slab : numerics::slabs_of(box, cells_per_slab)) {
    read_box(slab, values, threads);
    visit_values(slab, values, threads, visit);
  }
}

std::vector<double> RecordData::read_all() const {
  std::vector<double> values;
  read_box({{}, cells}, values);
  return values;
}

bool RecordData::has_valid_value() const {
  std::vector<double> values;
  for (int k = 0; k < cells.z; ++k)
    for (const Box& band : exec::split_into_row_bands({{0, 0, k}, {cells.x, cells.y, 1}})) {
      read_box(band, values);
      if (std::ranges::any_of(values, [](double value) { return !std::isnan(value); })) return true;
    }
  return false;
}

std::string RecordData::get_label() const {
  return fmt::format("{} in {}", name, pieces.front().path.string());
}

std::vector<double> read_records(const std::vector<Record>& records) {
  const auto lock = NetcdfFile::lock_library();
  std::vector<double> values, record_values;
  for (auto record = records.begin(); record != records.end();) {
    const RecordData::Piece& piece = record->data.pieces.front();
    const NetcdfFile file(piece.path, NetcdfFile::Mode::read);
    const CfVariable variable = open_piece(file, record->data, piece);
    for (; record != records.end() && record->data.pieces.front().path == piece.path; ++record) {
      variable.read(record->data.record, {{}, piece.cells}, record_values);
      values.append_range(record_values);
    }
  }
  return values;
}

Dataset::Dataset(const std::vector<std::filesystem::path>& files,
                 const std::vector<std::string>& names, const CfOptions& options) {
  struct SplitRecord {
    std::size_t record, pieces;
  };
  std::map<std::tuple<std::string, std::string, double>, SplitRecord> split_records;
  for (const std::filesystem::path& path : files) {
    const NetcdfFile file(path, NetcdfFile::Mode::read);
    file.check_not_truncated();
    for (const std::string& name : names) {
      if (!file.find_variable(name)) continue;
      const CfVariable variable = open_variable(file, name, options);
      const Index3 cells = variable.get_cells();
      RecordData data{name, cells, {{path, {{}, cells}, {}, cells}}};
      const std::size_t pieces = locate_subdomain(file, data);

      std::vector<Record>& records = records_[name];
      VariableMetadata metadata = read_metadata(variable);
      const std::vector<double> depths = metadata.compute_depths();
      data.is_reversed.z = depths.size() > 1 && depths.back() < depths.front();
      data.metadata = !records.empty() && *records.back().data.metadata == metadata
                          ? records.back().data.metadata
                          : std::make_shared<const VariableMetadata>(std::move(metadata));
      for (const Timestamp& timestamp : read_timestamps(variable)) {
        const CfTime& time = timestamp.time;
        const double value = time.units.empty() ? static_cast<double>(data.record) : time.value;
        const std::size_t record_index =
            pieces == 1
                ? records.size()
                : split_records
                      .try_emplace({name, time.units, value}, SplitRecord{records.size(), pieces})
                      .first->second.record;
        if (record_index == records.size()) records.push_back({data, timestamp});
        else records[record_index].data.pieces.push_back(data.pieces.front());
        ++data.record;
      }
    }
  }
  for (const auto& [key, split_record] : split_records)
    if (const RecordData& data = records_.at(std::get<0>(key))[split_record.record].data;
        data.pieces.size() != split_record.pieces)
      throw InputError(fmt::format("{}: expected the files of all {} subdomains, got {}",
                                   data.get_label(), split_record.pieces, data.pieces.size()));
}

std::vector<Record> Dataset::find_records(const std::vector<std::string>& names) const {
  for (const std::string& name : names)
    if (const auto found = records_.find(name); found != records_.end()) return found->second;
  return {};
}

} // namespace barocline::io
