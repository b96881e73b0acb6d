// Allocation and access. field_checkpoints.cpp has the checkpoint functions.

#include <barocline/fields/any_field_store.hpp>

#include <fmt/format.h>

namespace barocline::fields {

AnyFieldStore::AnyFieldStore(const FieldRegistry& registry, const parallel::Context& context,
                             std::size_t real_bytes)
    : registry_(registry), real_bytes_(real_bytes),
      bindings_(registry.get_external_fields().size()) {
  for (int index = 0; index < std::ssize(registry.get_domains()); ++index)
    contexts_.emplace_back(context).grid = registry.decompose_domain({index}, context.grid);

  for (int index = 0; const FieldRegistry::Space& declared : registry.get_spaces()) {
    const parallel::Decomposition& grid = get_context(declared.options.domain).grid;
    SpaceStorage& space = spaces_.emplace_back();
    space.layout = registry.make_layout({index++}, {grid, real_bytes, context.device.is_gpu()});
    space.start = grid.part().start;
    space.global_shape = grid.get_global_shape();
    if (declared.kind == SpaceKind::surface) {
      space.is_replica = std::exchange(space.start.z, 0) > 0;
      space.global_shape.z = declared.layer_count;
    } else if (declared.kind == SpaceKind::list) {
      space.start = {};
      space.layout.cells.x = 0;
    }
    for (int count = 0; count < declared.scratch_count; ++count)
      space.scratch.push_back({{context.device, space.layout.size() * real_bytes}});
  }

  for (const auto& [spec, element_type] : registry.get_fields()) {
    const auto allocate_register = [&] {
      using enum exec::InitialContents;
      return exec::Buffer<std::byte>(context.device,
                                     get_layout(spec.space).size() *
                                         get_element_bytes(element_type, real_bytes),
                                     spec.is_zero_initialized ? zero : unset);
    };
    fields_.push_back({spec.space, allocate_register(),
                       spec.has_next_register ? allocate_register() : exec::Buffer<std::byte>()});
  }
}

void AnyFieldStore::set_list_length(ListId list, std::size_t length) {
  const ListSpec& spec = registry_.get_spaces()[list.space.index].list;
  if (length > spec.capacity)
    throw std::runtime_error(fmt::format("list {}: expected at most {} elements on a rank, got {}",
                                         spec.name, spec.capacity, length));
  spaces_[list.space.index].layout.cells.x = static_cast<int>(length);
}

void AnyFieldStore::bind_field(ExternalFieldId id, FieldBinding binding) {
  bindings_.at(id.index) = std::move(binding);
}

void AnyFieldStore::swap_buffers(int field_index) {
  FieldStorage& field = fields_.at(field_index);
  if (const FieldSpec& spec = registry_.get_fields()[field_index].spec; !spec.has_next_register)
    throw std::logic_error(
        fmt::format("swap_registers: field {} has no next register", spec.metadata.name));
  std::swap(field.current, field.next);
}

void AnyFieldStore::swap_buffers(int first_index, int second_index) {
  FieldStorage &first = fields_.at(first_index), &second = fields_.at(second_index);
  if (first.space.index != second.space.index)
    throw std::logic_error("swap_fields: expected two fields of one space, got two spaces");
  std::swap(first.current, second.current);
}

auto AnyFieldStore::acquire_scratch_buffer(SpaceId space) -> ScratchBuffer& {
  std::vector<ScratchBuffer>& pool = spaces_.at(space.index).scratch;
  const auto buffer = std::ranges::find(pool, false, &ScratchBuffer::is_in_use);
  if (buffer == pool.end())
    throw std::logic_error(
        fmt::format("acquire_scratch: all {} fields of reserve_scratch are in use", pool.size()));
  buffer->is_in_use = true;
  return *buffer;
}

io::AnyArrayView AnyFieldStore::get_any_view(int field_index) const {
  const ElementType type = registry_.get_fields().at(field_index).element_type;
  if (type == ElementType::int32) return make_view<std::int32_t>(field_index, Register::current);
  if (type == ElementType::int64) return make_view<std::int64_t>(field_index, Register::current);
  if (get_element_bytes(type, real_bytes_) == sizeof(float))
    return make_view<float>(field_index, Register::current);
  return make_view<double>(field_index, Register::current);
}

const std::string& AnyFieldStore::get_domain_name(SpaceId space) const {
  return registry_.get_domains()[registry_.get_spaces()[space.index].options.domain.index].name;
}

std::vector<EditableField> AnyFieldStore::list_editable_fields() const {
  std::vector<EditableField> editable;
  for (int index = 0; index < std::ssize(fields_); ++index) {
    const FieldSpec& spec = registry_.get_fields()[index].spec;
    if (spec.role != FieldRole::prognostic) continue;
    const std::string& name = spec.edit_name.empty() ? spec.metadata.name : spec.edit_name;
    const std::string& domain = get_domain_name(spec.space);
    editable.push_back({domain == io::root_domain ? name : io::make_entry_name(name, domain),
                        get_any_view(index)});
  }
  for (const std::string& name : registry_.get_editable_diagnostics()) editable.push_back({name});
  return editable;
}

} // namespace barocline::fields
