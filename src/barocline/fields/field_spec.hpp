#pragma once
// The identifiers and declarations of `FieldRegistry`.

#include <barocline/io/netcdf/record_file.hpp>
#include <barocline/parallel/decomposition.hpp>

#include <functional>
#include <span>

namespace barocline::fields {

/// Identifies a grid. The default is the root domain, whose grid is `Description::splitting`.
struct DomainId {
  int index = 0;
};

/// Identifies a volume, a surface or a list. All fields of a space share one `exec::Layout`.
struct SpaceId {
  int index = -1;
};

/// The element type of a field that is float or double, as the case's `precision` selects.
struct RunReal;

/// Identifies a field whose elements are `RunReal`, double, `std::int32_t` or `std::int64_t`. A
/// default-constructed identifier is false, and stands for an optional field that is absent.
template <class Element> struct TypedFieldId {
  int index = -1;

  explicit operator bool() const { return index >= 0; }
};

using FieldId = TypedFieldId<RunReal>;

/// Identifies a checkpointed field whose memory the model owns.
struct ExternalFieldId {
  int index = -1;
};

enum class FieldRole : std::uint8_t {
  prognostic, ///< checkpointed, editable from Python, and included in `fill_prognostic_halos`
  persistent, ///< checkpointed only
  derived     ///< not checkpointed: it is recomputed from the state or from the case
};

/// Whether the stored values are a diagnostic, which output files and Python can read.
enum class FieldOutput : std::uint8_t {
  none,
  on_request, ///< written only where a case lists it
  by_default
};

struct FieldSpec {
  /// The name identifies the field within its domain. The other members are needed only for
  /// output. A list is written in order of identifier along its one dimension, as a statistic:
  /// further elements are omitted, and a shorter list is padded with missing values.
  io::Variable metadata;
  SpaceId space;
  FieldRole role = FieldRole::prognostic;
  /// Allocates a second register, which a stage writes while it reads the current one.
  bool has_next_register = false;
  FieldOutput output = FieldOutput::none;
  /// If false, a debug build fills the field with NaN, to expose reads of undefined values.
  bool is_zero_initialized = false;
  /// The key of a prognostic field in Python's `Simulation.state`, if it is not the field's name.
  std::string edit_name{};
};

/// The arguments of a custom layout function.
struct LayoutRequest {
  const parallel::Decomposition& grid; ///< of the space's domain
  std::size_t real_bytes;              ///< 4 or 8
  bool is_gpu;                         ///< also true for the memory estimate, which is a maximum
};

/// The options of a volume or a surface.
struct SpaceOptions {
  exec::Index3 halo_width{}; ///< in cells, along each axis
  DomainId domain{};
  /// Replaces the default, which is `Layout::padded` of the local cells with `halo_width`.
  std::function<exec::Layout(const LayoutRequest&)> make_layout{};
};

/// A list of elements, such as particles or wall tiles, that are distributed over the ranks. Each
/// element has an identifier that is unique across all ranks.
struct ListSpec {
  std::string name;
  std::size_t capacity = 0; ///< the maximum element count on one rank
  /// Returns the global cell of an element. On a restart, the rank that owns that cell receives
  /// the element. `position` has the element's value in each of `position_fields`.
  std::function<exec::Index3(std::int64_t identifier, std::span<const double> position)> find_cell;
  /// The names of checkpointed fields of this list.
  std::vector<std::string> position_fields{};
  DomainId domain{};
};

struct ListId {
  SpaceId space;
  TypedFieldId<std::int64_t> identifier; ///< the field `<name>_id`
};

} // namespace barocline::fields
