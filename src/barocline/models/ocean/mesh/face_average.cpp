#include <barocline/models/ocean/mesh/face_average.hpp>

#include <barocline/core/box.hpp>

namespace barocline::ocean {
namespace {

using exec::Box, exec::Index3;

/// The values of a box of a record.
struct BoxValues {
  Box box;
  std::vector<double> values;

  /// Reads the part of `requested_box` that lies within `data`.
  BoxValues(const io::RecordData& data, const Box& requested_box, int thread_count)
      : box(exec::intersect_boxes(requested_box, {{}, data.cells})) {
    if (box.size() > 0) data.read_box(box, values, thread_count);
  }
  const double* get_pointer(Index3 cell) const {
    return &values[exec::get_linear_index(box.cells, cell - box.start)];
  }
};

/// Calls `visit(first_cell, row)` for each row of `part`. `values` has the cells of `box`.
void for_each_row(const Box& box, const Box& part, std::vector<double>& values, int thread_count,
                  const auto& visit) {
  if (part.size() == 0) return;
#pragma omp parallel for collapse(2) num_threads(thread_count)
  for (int k = 0; k < part.cells.z; ++k)
    for (int j = 0; j < part.cells.y; ++j) {
      const Index3 first_cell = part.start + Index3{0, j, k};
      visit(first_cell, &values[exec::get_linear_index(box.cells, first_cell - box.start)]);
    }
}

void copy_rows(const BoxValues& source, const Box& box, std::vector<double>& values,
               int thread_count) {
  const Box part = exec::intersect_boxes(box, source.box);
  for_each_row(box, part, values, thread_count, [&](Index3 first_cell, double* row) {
    std::copy_n(source.get_pointer(first_cell), part.cells.x, row);
  });
}

/// Averages each of `values` with the value of `source` at a distance of `shift`, if there is one.
void average_rows(const BoxValues& source, Index3 shift, const Box& box,
                  std::vector<double>& values, int thread_count) {
  const Box part = exec::intersect_boxes(box, {source.box.start - shift, source.box.cells});
  for_each_row(box, part, values, thread_count, [&](Index3 first_cell, double* row) {
    const double* neighbours = source.get_pointer(first_cell + shift);
    for (int i = 0; i < part.cells.x; ++i) row[i] = (row[i] + neighbours[i]) / 2;
  });
}

} // namespace

io::RecordData average_to_faces(const io::RecordData& centred, exec::Axis axis, int offset,
                                bool is_periodic) {
  io::RecordData faces = centred;
  faces.compute_box = [=](const Box& box, std::vector<double>& values, int thread_count) {
    const Index3 unit = exec::make_unit_offset(axis);
    const BoxValues centres(centred, {box.start + unit * std::min(offset, 0), box.cells + unit},
                            thread_count);
    values.resize(box.size());
    copy_rows(centres, box, values, thread_count);
    average_rows(centres, unit * offset, box, values, thread_count);
    if (!is_periodic) return;
    const Index3 wrapped_shift = unit * (offset * (1 - centred.cells[axis]));
    average_rows({centred, {box.start + wrapped_shift, box.cells}, thread_count}, wrapped_shift,
                 box, values, thread_count);
  };
  return faces;
}

io::RecordData resize_record(const io::RecordData& stored, Index3 cells) {
  io::RecordData resized = stored;
  resized.cells = cells;
  resized.compute_box = [stored](const Box& box, std::vector<double>& values, int thread_count) {
    values.assign(box.size(), NAN);
    copy_rows({stored, box, thread_count}, box, values, thread_count);
  };
  return resized;
}

} // namespace barocline::ocean
