#pragma once

#include <barocline/fields/field_registry.hpp>
#include <barocline/io/checkpoint/checkpoint.hpp>
#include <barocline/parallel/context.hpp>

#include <deque>

namespace barocline::fields {

class ListOrder;

/// A field that Python may read and edit between steps.
struct EditableField {
  std::string name;
  /// The model's own memory, valid until the next step. If it is empty, `name` is a diagnostic
  /// field, of which the caller edits a copy.
  std::optional<io::AnyArrayView> view{};
};

/// The edited fields by name, on the model's device. Copies are dense.
using FieldEdits = std::map<std::string, io::AnyArrayView>;

/// The part of `FieldStore` that does not depend on the precision. It owns the memory, and gives
/// checkpoints, output and Python access to it.
class AnyFieldStore {
public:
  /// Returns the dense form of an external field. The store sets `name` and `is_optional`.
  using FieldBinding = std::function<io::NamedField()>;

  AnyFieldStore(const AnyFieldStore&) = delete;
  AnyFieldStore& operator=(const AnyFieldStore&) = delete;
  virtual ~AnyFieldStore() = default;

  const FieldRegistry& get_registry() const { return registry_; }
  /// The ranks, the device and this rank's part of a domain.
  const parallel::Context& get_context(DomainId domain = {}) const {
    return contexts_[domain.index];
  }
  /// For a list, `cells.x` is its current length.
  const exec::Layout& get_layout(SpaceId space) const { return spaces_[space.index].layout; }

  /// The number of elements on this rank.
  std::size_t get_list_length(ListId list) const { return get_layout(list.space).cells.x; }
  /// Keeps the values of the first elements. Throws std::runtime_error if `length` exceeds the
  /// list's capacity.
  void set_list_length(ListId list, std::size_t length);

  /// Every external field must be bound by the end of `Model::initialize_collectively`. `binding`
  /// is called whenever a checkpoint is written or read; for reading, in the order of declaration.
  void bind_field(ExternalFieldId id, FieldBinding binding);

  /// All prognostic, persistent and external fields, valid until the next step. Collective.
  std::vector<io::CheckpointEntry> list_checkpoint_entries() const;
  /// Restores those fields. Throws InputError if one is missing or damaged. Collective.
  void read_checkpoint(const io::CheckpointReader& checkpoint);

  /// The prognostic fields and the editable diagnostics. Outside the root domain, a name has the
  /// prefix `<domain>.`.
  std::vector<EditableField> list_editable_fields() const;

  /// The current register of the field with that index in `FieldRegistry::get_fields`.
  io::AnyArrayView get_any_view(int field_index) const;
  /// The values of a list's field from all ranks, in order of identifier. Collective.
  std::vector<double> gather_list_field(int field_index) const;

protected:
  enum class Register : std::uint8_t { current, next };

  struct ScratchBuffer {
    exec::Buffer<std::byte> memory;
    bool is_in_use = false;
  };

  AnyFieldStore(const FieldRegistry& registry, const parallel::Context& context,
                std::size_t real_bytes);

  template <class T> numerics::FieldView<T> make_view(SpaceId space, std::byte* memory) const {
    const SpaceStorage& storage = spaces_[space.index];
    T* origin = memory == nullptr ? nullptr : reinterpret_cast<T*>(memory) + storage.layout.origin;
    return {&contexts_.front().device, origin, storage.layout, storage.start};
  }
  template <class T> numerics::FieldView<T> make_view(int field_index, Register selected) const {
    if (field_index < 0) return {};
    const FieldStorage& field = fields_[field_index];
    return make_view<T>(field.space,
                        (selected == Register::current ? field.current : field.next).data());
  }
  /// Exchanges the two registers of a field.
  void swap_buffers(int field_index);
  /// Exchanges the current registers of two fields.
  void swap_buffers(int first_index, int second_index);
  /// Returns a buffer of the pool, and marks it as in use.
  ScratchBuffer& acquire_scratch_buffer(SpaceId space);

private:
  struct SpaceStorage {
    exec::Layout layout;
    exec::Index3 start{}, global_shape{};
    bool is_replica = false; ///< a lower rank holds the same columns of this surface
    std::vector<ScratchBuffer> scratch{};
  };
  struct FieldStorage {
    SpaceId space;
    exec::Buffer<std::byte> current, next;
  };

  const std::string& get_domain_name(SpaceId space) const;
  /// The checkpointed fields of a space, as indices.
  std::vector<int> list_checkpointed_fields(SpaceId space) const;
  std::string get_entry_name(int field_index) const;
  /// Those of volumes, surfaces and external fields.
  std::vector<io::CheckpointEntry> list_dense_entries() const;
  std::vector<io::CheckpointEntry> make_list_entries(SpaceId space) const;
  ListOrder compute_list_order(SpaceId space) const;
  /// The ascending indices, in a stored list of `length` elements, of those in this rank's cells.
  std::vector<std::size_t> select_local_elements(SpaceId space,
                                                 const io::CheckpointReader& checkpoint,
                                                 std::size_t length) const;
  void read_list(SpaceId space, const io::CheckpointReader& checkpoint);

  const FieldRegistry& registry_;
  std::size_t real_bytes_;
  std::deque<parallel::Context> contexts_; ///< by domain
  std::vector<SpaceStorage> spaces_;
  std::vector<FieldStorage> fields_;
  std::vector<FieldBinding> bindings_;
};

} // namespace barocline::fields
