#include <barocline/fields/field_registry.hpp>

#include <barocline/core/errors.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>
#include <barocline/parallel/halo.hpp>

#include <fmt/format.h>

namespace barocline::fields {

std::size_t get_element_bytes(ElementType type, std::size_t real_bytes) {
  if (type == ElementType::run_real) return real_bytes;
  return type == ElementType::int32 ? sizeof(std::int32_t) : sizeof(std::int64_t);
}

FieldRegistry::FieldRegistry() : domains_{{std::string(io::root_domain)}} {}

DomainId FieldRegistry::add_domain(std::string name, parallel::Splitting splitting) {
  if (name.empty() || name.contains('.') || std::ranges::contains(domains_, name, &Domain::name))
    throw std::logic_error(
        fmt::format("add_domain: expected an unused name without a dot, got \"{}\"", name));
  domains_.push_back({std::move(name), std::move(splitting)});
  return {static_cast<int>(domains_.size()) - 1};
}

SpaceId FieldRegistry::append_space(Space space) {
  spaces_.push_back(std::move(space));
  return {static_cast<int>(spaces_.size()) - 1};
}

SpaceId FieldRegistry::add_volume(SpaceOptions options) {
  return append_space({SpaceKind::volume, std::move(options)});
}

SpaceId FieldRegistry::add_surface(SpaceOptions options, int layer_count) {
  if (layer_count < 1 || options.halo_width.z != 0)
    throw std::logic_error(
        fmt::format("add_surface: expected layer_count >= 1 and halo_width.z = 0, got {} and {}",
                    layer_count, options.halo_width.z));
  return append_space({SpaceKind::surface, std::move(options), layer_count});
}

ListId FieldRegistry::add_list(ListSpec spec) {
  if (!spec.find_cell || spec.capacity > static_cast<std::size_t>(std::numeric_limits<int>::max()))
    throw std::logic_error(
        fmt::format("list {}: expected a find_cell function and a capacity < 2^31", spec.name));
  const std::string identifier_name = spec.name + "_id";
  const SpaceOptions options{.domain = spec.domain};
  const SpaceId space =
      append_space({.kind = SpaceKind::list, .options = options, .list = std::move(spec)});
  const auto identifier = add_field<std::int64_t>({.metadata = {identifier_name}, .space = space});
  spaces_.back().identifier_index = identifier.index;
  return {space, identifier};
}

int FieldRegistry::append_field(Field field) {
  const FieldSpec& spec = field.spec;
  if (spec.space.index < 0)
    throw std::logic_error(fmt::format("field {}: expected a space", spec.metadata.name));
  const DomainId domain = spaces_.at(spec.space.index).options.domain;
  if (spec.output != FieldOutput::none && domain.index != 0)
    throw std::logic_error(fmt::format("field {}: expected the root domain for output, got {}",
                                       spec.metadata.name, domains_.at(domain.index).name));
  check_name_is_unused(spec.metadata.name, domain);
  fields_.push_back(std::move(field));
  return static_cast<int>(fields_.size()) - 1;
}

void FieldRegistry::check_name_is_unused(const std::string& name, DomainId domain) const {
  if (find_field_index(name, domain) >= 0 ||
      (domain.index == 0 && std::ranges::contains(external_fields_, name, &ExternalField::name)))
    throw InputError(fmt::format("domain {}: expected unique field names, got {} twice",
                                 domains_.at(domain.index).name, name));
}

int FieldRegistry::find_field_index(std::string_view name, DomainId domain) const {
  const auto found = std::ranges::find_if(fields_, [&](const Field& field) {
    return field.spec.metadata.name == name &&
           spaces_[field.spec.space.index].options.domain.index == domain.index;
  });
  return found == fields_.end() ? -1 : static_cast<int>(found - fields_.begin());
}

void FieldRegistry::reserve_scratch(SpaceId space, int field_count) {
  int& reserved_count = spaces_.at(space.index).scratch_count;
  reserved_count = std::max(reserved_count, field_count);
}

ExternalFieldId FieldRegistry::add_external_field(std::string name, bool is_optional) {
  check_name_is_unused(name, {});
  external_fields_.push_back({std::move(name), is_optional});
  return {static_cast<int>(external_fields_.size()) - 1};
}

void FieldRegistry::add_editable_diagnostic(std::string name) {
  editable_diagnostics_.push_back(std::move(name));
}

void FieldRegistry::reserve_device_bytes(ByteEstimate estimate) {
  byte_estimates_.push_back(std::move(estimate));
}

parallel::Decomposition
FieldRegistry::decompose_domain(DomainId domain, const parallel::Decomposition& root_grid) const {
  const std::optional<parallel::Splitting>& splitting = domains_.at(domain.index).splitting;
  if (!splitting) return root_grid;
  const auto rank_count = static_cast<int>(exec::volume(root_grid.get_rank_counts()));
  return {*splitting, parallel::choose_rank_counts(*splitting, {}, rank_count),
          root_grid.get_rank()};
}

exec::Layout FieldRegistry::make_layout(SpaceId space, const LayoutRequest& request) const {
  const Space& declared = spaces_.at(space.index);
  if (declared.kind == SpaceKind::list)
    return exec::Layout::make_dense({static_cast<int>(declared.list.capacity), 1, 1});
  if (declared.options.make_layout) return declared.options.make_layout(request);
  exec::Index3 local_shape = request.grid.part().cells;
  if (declared.kind == SpaceKind::surface) local_shape.z = declared.layer_count;
  return exec::Layout::padded(local_shape, declared.options.halo_width, request.real_bytes);
}

std::vector<FieldId> FieldRegistry::list_prognostic_fields(SpaceId space) const {
  std::vector<FieldId> ids;
  for (int index = 0; index < std::ssize(fields_); ++index)
    if (const auto& [spec, element_type] = fields_[index]; spec.space.index == space.index &&
                                                           spec.role == FieldRole::prognostic &&
                                                           element_type == ElementType::run_real)
      ids.push_back({index});
  return ids;
}

std::size_t FieldRegistry::count_exchanged_fields(SpaceId space) const {
  const Space& declared = spaces_.at(space.index);
  const bool has_halo =
      declared.options.make_layout || declared.options.halo_width != exec::Index3{};
  return has_halo ? std::max<std::size_t>(1, list_prognostic_fields(space).size()) : 0;
}

double FieldRegistry::estimate_device_bytes(const parallel::Decomposition& grid,
                                            std::size_t real_bytes) const {
  const auto estimate_halo_bytes = real_bytes == sizeof(float)
                                       ? parallel::HaloExchange<float>::estimate_device_bytes
                                       : parallel::HaloExchange<double>::estimate_device_bytes;
  double bytes = 0;
  for (int index = 0; index < std::ssize(spaces_); ++index) {
    const parallel::Decomposition domain_grid =
        decompose_domain(spaces_[index].options.domain, grid);
    const exec::Layout layout = make_layout({index}, {domain_grid, real_bytes, true});
    std::size_t bytes_per_element = spaces_[index].scratch_count * real_bytes;
    for (const auto& [spec, element_type] : fields_)
      if (spec.space.index == index)
        bytes_per_element +=
            get_element_bytes(element_type, real_bytes) * (spec.has_next_register ? 2 : 1);
    bytes += static_cast<double>(bytes_per_element) * static_cast<double>(layout.size());
    if (const std::size_t field_count = count_exchanged_fields({index}); field_count > 0)
      bytes += static_cast<double>(estimate_halo_bytes(domain_grid, layout, field_count));
  }
  for (const ByteEstimate& estimate : byte_estimates_) bytes += estimate(grid);
  return bytes;
}

} // namespace barocline::fields
