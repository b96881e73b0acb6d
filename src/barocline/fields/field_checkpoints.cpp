// The checkpoint functions of AnyFieldStore.

#include <barocline/core/errors.hpp>
#include <barocline/exec/devices.hpp>
#include <barocline/fields/any_field_store.hpp>
#include <barocline/fields/list_order.hpp>

#include <fmt/format.h>

namespace barocline::fields {
namespace {

/// An entry for one field of a global list, which every rank holds in the host memory `values`.
template <class T>
io::CheckpointEntry make_list_entry(const std::string& name, const parallel::Communicator& ranks,
                                    exec::Device& host, T* values, std::size_t length) {
  const exec::Index3 shape{static_cast<int>(length), 1, 1};
  return {.name = name,
          .field = numerics::FieldView<T>{&host, values, exec::Layout::make_dense(shape), {}},
          .cells = shape,
          .is_replica = !ranks.is_root()};
}

template <class T>
std::vector<T> read_list_field(const io::CheckpointReader& checkpoint, const std::string& name,
                               parallel::Communicator& ranks, std::size_t length) {
  std::vector<T> values(length);
  checkpoint.read_entries(
      ranks, {}, {make_list_entry(name, ranks, *exec::open_cpu(1), values.data(), length)});
  return values;
}

bool contains_cell(const exec::Box& box, exec::Index3 cell) {
  return std::ranges::all_of(exec::all_axes, [&](exec::Axis axis) {
    return cell[axis] >= box.start[axis] && cell[axis] < box.start[axis] + box.cells[axis];
  });
}

} // namespace

std::string AnyFieldStore::get_entry_name(int field_index) const {
  const FieldSpec& spec = registry_.get_fields()[field_index].spec;
  return io::make_entry_name(spec.metadata.name, get_domain_name(spec.space));
}

std::vector<int> AnyFieldStore::list_checkpointed_fields(SpaceId space) const {
  std::vector<int> indices;
  for (int index = 0; index < std::ssize(fields_); ++index)
    if (fields_[index].space.index == space.index &&
        registry_.get_fields()[index].spec.role != FieldRole::derived)
      indices.push_back(index);
  return indices;
}

std::vector<io::CheckpointEntry> AnyFieldStore::list_dense_entries() const {
  std::vector<io::CheckpointEntry> entries;
  for (int space = 0; space < std::ssize(spaces_); ++space) {
    if (registry_.get_spaces()[space].kind == SpaceKind::list) continue;
    for (const int index : list_checkpointed_fields({space}))
      entries.push_back({.name = get_entry_name(index),
                         .field = get_any_view(index),
                         .cells = spaces_[space].global_shape,
                         .is_replica = spaces_[space].is_replica});
  }
  for (std::size_t index = 0; index < bindings_.size(); ++index) {
    const auto& [name, is_optional] = registry_.get_external_fields()[index];
    if (!bindings_[index])
      throw std::logic_error(fmt::format("bind_field was not called for the field {}", name));
    io::NamedField field = bindings_[index]();
    field.name = name;
    field.is_optional = is_optional;
    entries.push_back(io::to_checkpoint_entry(field));
  }
  return entries;
}

ListOrder AnyFieldStore::compute_list_order(SpaceId space) const {
  const FieldRegistry::Space& declared = registry_.get_spaces()[space.index];
  return {get_context().ranks, declared.list.name,
          download_values(make_view<std::int64_t>(declared.identifier_index, Register::current))};
}

std::vector<io::CheckpointEntry> AnyFieldStore::make_list_entries(SpaceId space) const {
  // The fields are gathered one at a time, through one buffer.
  struct Staging {
    ListOrder order;
    std::vector<std::byte> buffer;
    std::unique_ptr<exec::Device> host;
  };
  const auto staging = std::make_shared<Staging>(compute_list_order(space),
                                                 std::vector<std::byte>(), exec::open_cpu(1));
  const std::size_t length = staging->order.get_global_length();
  staging->buffer.resize(length * sizeof(std::int64_t));
  std::vector<io::CheckpointEntry> entries;
  for (const int index : list_checkpointed_fields(space))
    std::visit(
        [&]<class T>(const numerics::FieldView<T>& view) {
          T* values = reinterpret_cast<T*>(staging->buffer.data());
          entries.push_back(make_list_entry(get_entry_name(index), get_context().ranks,
                                            *staging->host, values, length));
          entries.back().before_writing = [staging, view, values] {
            std::ranges::copy(staging->order.gather_values(download_values(view)), values);
          };
        },
        get_any_view(index));
  return entries;
}

std::vector<io::CheckpointEntry> AnyFieldStore::list_checkpoint_entries() const {
  std::vector<io::CheckpointEntry> entries = list_dense_entries();
  for (int space = 0; space < std::ssize(spaces_); ++space)
    if (registry_.get_spaces()[space].kind == SpaceKind::list)
      entries.append_range(make_list_entries({space}));
  return entries;
}

std::vector<double> AnyFieldStore::gather_list_field(int field_index) const {
  const ListOrder order = compute_list_order(fields_.at(field_index).space);
  return std::visit(
      [&](const auto& view) {
        return std::vector<double>(std::from_range, order.gather_values(download_values(view)));
      },
      get_any_view(field_index));
}

std::vector<std::size_t>
AnyFieldStore::select_local_elements(SpaceId space, const io::CheckpointReader& checkpoint,
                                     std::size_t length) const {
  const FieldRegistry::Space& declared = registry_.get_spaces()[space.index];
  const ListSpec& list = declared.list;
  const parallel::Context& context = get_context(list.domain);
  const auto identifiers = read_list_field<std::int64_t>(
      checkpoint, get_entry_name(declared.identifier_index), context.ranks, length);
  std::vector<std::vector<double>> coordinates;
  for (const std::string& name : list.position_fields) {
    const int index = registry_.find_field_index(name, list.domain);
    if (!std::ranges::contains(list_checkpointed_fields(space), index))
      throw std::logic_error(fmt::format(
          "list {}: expected checkpointed fields of the list in position_fields, got {}", list.name,
          name));
    std::visit(
        [&]<class T>(const numerics::FieldView<T>& /*view*/) {
          coordinates.emplace_back(
              std::from_range,
              read_list_field<T>(checkpoint, get_entry_name(index), context.ranks, length));
        },
        get_any_view(index));
  }

  std::vector<std::size_t> selected;
  std::vector<double> position(coordinates.size());
  for (std::size_t element = 0; element < length; ++element) {
    for (std::size_t n = 0; n < position.size(); ++n) position[n] = coordinates[n][element];
    const exec::Index3 cell = list.find_cell(identifiers[element], position);
    if (!contains_cell({{}, context.grid.get_global_shape()}, cell))
      throw InputError(
          fmt::format("list {}: expected element {} inside the grid, got the cell ({}, {}, {})",
                      list.name, identifiers[element], cell.x, cell.y, cell.z));
    if (contains_cell(context.grid.part(), cell)) selected.push_back(element);
  }
  return selected;
}

void AnyFieldStore::read_list(SpaceId space, const io::CheckpointReader& checkpoint) {
  parallel::Communicator& ranks = get_context().ranks;
  const int identifier_index = registry_.get_spaces()[space.index].identifier_index;
  const std::size_t length = checkpoint.get_shape(get_entry_name(identifier_index)).x;
  const std::vector<std::size_t> selected = select_local_elements(space, checkpoint, length);
  ranks.together([&] { set_list_length({space, {identifier_index}}, selected.size()); });
  for (const int index : list_checkpointed_fields(space))
    std::visit(
        [&]<class T>(const numerics::FieldView<T>& view) {
          std::vector<T> values =
              read_list_field<T>(checkpoint, get_entry_name(index), ranks, length);
          for (std::size_t n = 0; n < selected.size(); ++n) values[n] = values[selected[n]];
          if (!selected.empty()) view.upload(view.part(), values.data());
        },
        get_any_view(index));
}

void AnyFieldStore::read_checkpoint(const io::CheckpointReader& checkpoint) {
  const parallel::Context& context = get_context();
  checkpoint.read_entries(context.ranks, context.grid.get_global_shape(), list_dense_entries());
  for (int space = 0; space < std::ssize(spaces_); ++space)
    if (registry_.get_spaces()[space].kind == SpaceKind::list) read_list({space}, checkpoint);
}

} // namespace barocline::fields
