#pragma once

#include <barocline/models/ocean/mesh/device_mesh.hpp>
#include <barocline/models/ocean/mesh/ghost_plan.hpp>
#include <barocline/parallel/exchange_backend.hpp>

namespace barocline::ocean {

/// For each role that a model exchanges, the maximum payload of one cell in bytes.
using GhostPayloads = std::map<GhostRole, std::size_t>;

/// Updates ghost cells on the device, with one message for each neighbouring rank. All functions
/// are collective.
///
/// On CPUs a message consists of whole slots, in the storage format of the tracers. If it carries
/// a whole array, and its columns are contiguous, it is sent or received in place without packing.
class GhostExchange {
public:
  template <class T> using Fields = std::initializer_list<Tracers<T>>;

  /// `device_mesh` must outlive this object.
  GhostExchange(const DeviceMesh& device_mesh, const GhostPayloads& payloads);

  /// Updates the ghost cells with `role` in all `fields`.
  template <class T> void fill_ghosts(GhostRole role, Fields<T> fields) {
    start_exchange(patterns_.at(role), fields);
    finish_exchange(patterns_.at(role), fields);
  }

  /// Like `fill_ghosts`, and then runs `kernel` on the owned cells. The interior columns are
  /// computed while the messages are in flight. `kernel` must not write to `fields`.
  template <class Kernel>
  void run_with_ghosts(GhostRole role, Fields<typename Kernel::Real> fields, Kernel kernel) {
    const Pattern& pattern = patterns_.at(role);
    const WetCellLayout& layout = device_mesh_.layout;
    const bool is_split = pattern.receives.size > 0;
    start_exchange(pattern, fields);
    kernel.ragged_grid.cells = is_split ? layout.interior_cells : layout.owned_cells;
    device_mesh_.device.run(kernel);
    finish_exchange(pattern, fields);
    kernel.ragged_grid.cells = layout.boundary_cells;
    if (is_split) device_mesh_.device.run(kernel);
  }

private:
  /// The first cells of a list of units, which have `unit_size_` cells each, grouped by peer.
  struct UnitList {
    struct PeerRange {
      int rank;
      std::int64_t first, count; ///< in the list
      int first_cell;
      bool is_contiguous;
    };

    exec::Buffer<int> cells;
    std::int64_t size = 0;
    std::vector<PeerRange> peers;
  };
  struct Pattern {
    UnitList sends, receives;
    UnitList copy_sources, copy_destinations; ///< within this rank
  };

  UnitList list_units(const parallel::ListsByRank<int>& columns, bool is_local) const;
  template <class T> bool allows_messages_in_place(Fields<T> fields) const;
  /// Returns the view of the message buffer that starts at unit number `first`.
  template <class T> Tracers<T> get_buffer(Fields<T> fields, std::int64_t first) const;
  /// Copies `count` units. A null index list means consecutive units.
  template <class T>
  void copy_units(std::int64_t count, Tracers<T> from, const int* from_cells, Tracers<T> to,
                  const int* to_cells) const;
  /// Packs the sends, or unpacks the receives, that do not use `fields` in place.
  template <class T> void copy_messages(const Pattern& pattern, Fields<T> fields, bool packs) const;
  template <class T> void start_exchange(const Pattern& pattern, Fields<T> fields);
  template <class T> void finish_exchange(const Pattern& pattern, Fields<T> fields);

  const DeviceMesh& device_mesh_;
  int unit_size_; ///< the slot size if all ranks have the same, and otherwise 1
  std::map<GhostRole, Pattern> patterns_;
  exec::Buffer<std::byte> message_buffer_;
  std::unique_ptr<parallel::ExchangeBackend> backend_;
  std::vector<parallel::Message> messages_;
};

} // namespace barocline::ocean
