#pragma once

#include <barocline/fields/any_field_store.hpp>
#include <barocline/parallel/halo.hpp>

namespace barocline::fields {

/// A field of the scratch pool, with undefined values. Its destructor returns it to the pool.
template <class Real> class ScratchField {
public:
  const numerics::FieldView<Real>& get_view() const { return view_; }
  /// Element (0, 0, 0).
  Real* data() const { return view_.origin; }

private:
  template <class> friend class FieldStore;
  struct Release {
    void operator()(bool* is_in_use) const noexcept { *is_in_use = false; }
  };

  ScratchField(numerics::FieldView<Real> view, bool& is_in_use)
      : view_(view), is_in_use_(&is_in_use) {}

  numerics::FieldView<Real> view_;
  std::unique_ptr<bool, Release> is_in_use_;
};

/// One rank's part of the fields that a registry declares. `Real` is the run's precision. Access,
/// swaps, scratch fields and halo exchanges allocate nothing.
template <class Real> class FieldStore final : public AnyFieldStore {
public:
  /// The C++ type of a field's elements.
  template <class Element>
  using Value = std::conditional_t<std::is_same_v<Element, RunReal>, Real, Element>;

  /// Allocates all fields, and does not communicate. The arguments must outlive the store.
  FieldStore(const FieldRegistry& registry, const parallel::Context& context);

  /// A view is valid until its register is swapped. An absent field or register has a null origin.
  /// The view of a list has the list's current length along x.
  template <class Element>
  numerics::FieldView<Value<Element>> get_current(TypedFieldId<Element> id) const {
    return make_view<Value<Element>>(id.index, Register::current);
  }
  template <class Element>
  numerics::FieldView<Value<Element>> get_next(TypedFieldId<Element> id) const {
    return make_view<Value<Element>>(id.index, Register::next);
  }

  /// Exchanges the current and next registers of a field.
  template <class Element> void swap_registers(TypedFieldId<Element> id) { swap_buffers(id.index); }
  /// Exchanges the current registers of two fields of one space, for fields that are updated one
  /// after another through a shared buffer.
  template <class Element>
  void swap_fields(TypedFieldId<Element> first, TypedFieldId<Element> second) {
    swap_buffers(first.index, second.index);
  }

  /// Sets the current register from the host, without its halo. Calls `sample(slab, values)` for
  /// boxes in global indices; it must fill the `std::vector<double>` with x varying fastest.
  template <class Element, class Sample>
  void assign_field(TypedFieldId<Element> id, const Sample& sample) {
    const auto view = get_current(id);
    std::vector<double> values;
    for (const exec::Box& slab : numerics::slabs_of(view.part())) {
      sample(slab, values);
      view.upload(slab, std::vector<Value<Element>>(values.begin(), values.end()).data());
    }
  }

  /// Throws std::logic_error if all fields that `reserve_scratch` has reserved are in use.
  ScratchField<Real> acquire_scratch(SpaceId space);

  /// Fills the halos of the current registers of fields, up to `width` cells. Absent
  /// fields are skipped. Collective.
  void fill_halos(std::span<const FieldId> ids, parallel::Corners corners,
                  int width = std::numeric_limits<int>::max());
  /// The same for all prognostic fields of a space that have the run's precision.
  void fill_prognostic_halos(SpaceId space, parallel::Corners corners,
                             int width = std::numeric_limits<int>::max());
  /// For next registers, scratch fields and overlapped exchanges. One message holds as many fields
  /// as the space has prognostic fields.
  parallel::HaloExchange<Real>& get_halo_exchange(SpaceId space);

private:
  struct SpaceHalos {
    std::unique_ptr<parallel::HaloExchange<Real>> exchange;
    std::vector<FieldId> prognostic_fields;
    std::vector<Real*> batch; ///< as many pointers as one message holds fields
  };

  std::vector<SpaceHalos> halos_; ///< by space
};

} // namespace barocline::fields
