#include <barocline/fields/field_store.hpp>

namespace barocline::fields {

template <class Real>
FieldStore<Real>::FieldStore(const FieldRegistry& registry, const parallel::Context& context)
    : AnyFieldStore(registry, context, sizeof(Real)), halos_(registry.get_spaces().size()) {
  for (int index = 0; index < std::ssize(halos_); ++index) {
    const SpaceId space{index};
    const std::size_t field_count = registry.count_exchanged_fields(space);
    if (field_count == 0) continue;
    halos_[index] = {std::make_unique<parallel::HaloExchange<Real>>(
                         get_context(registry.get_spaces()[index].options.domain),
                         get_layout(space), field_count),
                     registry.list_prognostic_fields(space), std::vector<Real*>(field_count)};
  }
}

template <class Real> ScratchField<Real> FieldStore<Real>::acquire_scratch(SpaceId space) {
  ScratchBuffer& buffer = acquire_scratch_buffer(space);
  return {make_view<Real>(space, buffer.memory.data()), buffer.is_in_use};
}

template <class Real>
parallel::HaloExchange<Real>& FieldStore<Real>::get_halo_exchange(SpaceId space) {
  if (!halos_.at(space.index).exchange)
    throw std::logic_error("halo exchange: expected a space with a halo, got one without");
  return *halos_[space.index].exchange;
}

template <class Real>
void FieldStore<Real>::fill_halos(std::span<const FieldId> ids, parallel::Corners corners,
                                  int width) {
  SpaceId space;
  std::size_t batch_size = 0;
  const auto exchange_batch = [&] {
    if (batch_size > 0)
      get_halo_exchange(space).fill(std::span(halos_[space.index].batch).first(batch_size), corners,
                                    width);
    batch_size = 0;
  };
  for (const FieldId id : ids) {
    if (!id) continue;
    const SpaceId field_space = get_registry().get_fields()[id.index].spec.space;
    std::vector<Real*>& batch = halos_[field_space.index].batch;
    if (batch.empty()) continue;
    if (field_space.index != space.index || batch_size == batch.size()) exchange_batch();
    space = field_space;
    batch[batch_size++] = get_current(id).origin;
  }
  exchange_batch();
}

template <class Real>
void FieldStore<Real>::fill_prognostic_halos(SpaceId space, parallel::Corners corners, int width) {
  fill_halos(halos_.at(space.index).prognostic_fields, corners, width);
}

template class FieldStore<float>;
template class FieldStore<double>;

} // namespace barocline::fields
