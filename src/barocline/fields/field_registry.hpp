#pragma once

#include <barocline/fields/field_spec.hpp>

namespace barocline::fields {

enum class SpaceKind : std::uint8_t { volume, surface, list };
enum class ElementType : std::uint8_t { run_real, float64, int32, int64 };

/// Declares the fields of a model. It is filled on the host before anything is allocated, and does
/// not depend on the decomposition or the precision. `FieldStore` allocates what it declares.
/// An inconsistent declaration throws std::logic_error.
class FieldRegistry {
public:
  struct Domain {
    std::string name;
    std::optional<parallel::Splitting> splitting{}; ///< empty for the root domain
  };
  struct Space {
    SpaceKind kind;
    SpaceOptions options;
    int layer_count = 0;       ///< of a surface
    ListSpec list{};           ///< of a list
    int identifier_index = -1; ///< the index of a list's identifier field
    int scratch_count = 0;
  };
  struct Field {
    FieldSpec spec;
    ElementType element_type;
  };
  struct ExternalField {
    std::string name;
    bool is_optional;
  };
  /// Returns a byte count for one rank.
  using ByteEstimate = std::function<double(const parallel::Decomposition& grid)>;

  FieldRegistry();

  /// Adds a further grid, such as a nest. It is decomposed over the same ranks as the root domain.
  DomainId add_domain(std::string name, parallel::Splitting splitting);

  /// One value for each cell.
  SpaceId add_volume(SpaceOptions options = {});
  /// `layer_count` values for each column, with the layers along z. Ranks that share columns each
  /// hold a copy, and the checkpoint stores the copy of the lowest.
  SpaceId add_surface(SpaceOptions options = {}, int layer_count = 1);
  /// Also adds the identifier field `<name>_id`. The list is initially empty.
  ListId add_list(ListSpec spec);

  /// Throws InputError if the domain has a field of that name, since names can come from a case.
  template <class Element = RunReal> TypedFieldId<Element> add_field(FieldSpec spec) {
    return {append_field({std::move(spec), get_element_type<Element>()})};
  }
  /// Returns a false identifier if the domain has no field of that name and element type.
  template <class Element = RunReal>
  TypedFieldId<Element> find_field(std::string_view name, DomainId domain = {}) const {
    const int index = find_field_index(name, domain);
    return {index >= 0 && fields_[index].element_type == get_element_type<Element>() ? index : -1};
  }

  /// Makes `field_count` scratch fields available at a time. All callers share one pool, whose size
  /// is the largest request.
  void reserve_scratch(SpaceId space, int field_count);

  /// Declares a checkpointed field of the root domain that the model stores in a format of its own,
  /// such as wet cells or spectral coefficients, and binds with `AnyFieldStore::bind_field`. If
  /// `is_optional`, a checkpoint may lack it, and the field then keeps its values.
  ExternalFieldId add_external_field(std::string name, bool is_optional = false);
  /// Lets Python edit a dense copy of a diagnostic field, which `Model::apply_edits` receives.
  void add_editable_diagnostic(std::string name);
  /// Adds device memory that the model allocates itself to the estimate.
  void reserve_device_bytes(ByteEstimate estimate);

  /// The device memory of one rank: registers, scratch fields, halo buffers and reserved bytes.
  /// `grid` is the rank's part of the root domain, and `real_bytes` is 4 or 8.
  double estimate_device_bytes(const parallel::Decomposition& grid, std::size_t real_bytes) const;

  /// This rank's part of `domain`, given its part of the root domain.
  parallel::Decomposition decompose_domain(DomainId domain,
                                           const parallel::Decomposition& root_grid) const;
  exec::Layout make_layout(SpaceId space, const LayoutRequest& request) const;
  /// The indices of the prognostic fields of type `RunReal` in `space`.
  std::vector<FieldId> list_prognostic_fields(SpaceId space) const;
  /// The number of fields that one halo message of `space` holds; 0 if it has no halo exchange.
  std::size_t count_exchanged_fields(SpaceId space) const;
  /// Returns -1 if the domain has no field of that name.
  int find_field_index(std::string_view name, DomainId domain) const;

  // In the order of declaration, and indexed by the identifiers.
  const std::vector<Domain>& get_domains() const { return domains_; }
  const std::vector<Space>& get_spaces() const { return spaces_; }
  const std::vector<Field>& get_fields() const { return fields_; }
  const std::vector<ExternalField>& get_external_fields() const { return external_fields_; }
  const std::vector<std::string>& get_editable_diagnostics() const { return editable_diagnostics_; }

private:
  template <class Element> static constexpr ElementType get_element_type() {
    if constexpr (std::is_same_v<Element, RunReal>) return ElementType::run_real;
    else if constexpr (std::is_same_v<Element, double>) return ElementType::float64;
    else if constexpr (std::is_same_v<Element, std::int32_t>) return ElementType::int32;
    else {
      static_assert(std::is_same_v<Element, std::int64_t>, "unsupported element type");
      return ElementType::int64;
    }
  }

  SpaceId append_space(Space space);
  int append_field(Field field);
  void check_name_is_unused(const std::string& name, DomainId domain) const;

  std::vector<Domain> domains_;
  std::vector<Space> spaces_;
  std::vector<Field> fields_;
  std::vector<ExternalField> external_fields_;
  std::vector<std::string> editable_diagnostics_;
  std::vector<ByteEstimate> byte_estimates_;
};

/// The size of one element. `real_bytes` is that of `RunReal`.
std::size_t get_element_bytes(ElementType type, std::size_t real_bytes);

} // namespace barocline::fields
