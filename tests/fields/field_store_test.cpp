// The suite StoreOnRanks passes on any number of ranks.

#include "fields/sample_model.hpp"
#include "support/support.hpp"

namespace barocline::test {
namespace {

using testing::ElementsAre, testing::ThrowsMessage;

TEST_ON_BOTH_BACK_ENDS(FieldStorage);
TEST_ON_BOTH_BACK_ENDS(StoreOnRanks);

parallel::Context make_sample_context(parallel::Communicator& ranks, exec::Device& device) {
  const parallel::Splitting splitting{.cells = sample_shape, .periodic = {true, true, true}};
  return {ranks,
          device,
          {splitting, parallel::choose_rank_counts(splitting, {}, ranks.size()), ranks.get_rank()}};
}

TEST(FieldRegistry, RejectsInconsistentDeclarations) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  EXPECT_THAT(capture_input_error([&] { registry.add_field({{"soil"}, ids.volume}); }),
              HasSubstr("got soil twice"));
  EXPECT_THAT(capture_input_error([&] { registry.add_external_field("heat"); }),
              HasSubstr("got heat twice"));
  EXPECT_THROW(registry.add_field({{"without_space"}}), std::logic_error);
  EXPECT_THROW(registry.add_domain("nest", {}), std::logic_error);
  EXPECT_THROW(registry.add_surface({.halo_width = {1, 1, 1}}), std::logic_error);
  EXPECT_THROW(registry.add_list({.name = "without_find_cell"}), std::logic_error);
}

TEST(FieldRegistry, FindsAFieldByNameDomainAndElementType) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  EXPECT_EQ(registry.find_field("heat").index, ids.heat.index);
  EXPECT_EQ(registry.find_field("heat", {1}).index, ids.nest_heat.index);
  EXPECT_EQ(registry.find_field<std::int32_t>("surface_class").index, ids.surface_class.index);
  EXPECT_FALSE(registry.find_field("surface_class"));
  EXPECT_FALSE(registry.find_field("missing"));
}

TEST(FieldRegistry, EstimatesRegistersScratchFieldsAndReservedBytes) {
  fields::FieldRegistry registry;
  const fields::SpaceId volume = registry.add_volume();
  registry.add_field({.metadata = {"u"}, .space = volume, .has_next_register = true});
  registry.add_field<std::int64_t>({{"mask"}, volume});
  registry.reserve_scratch(volume, 3);
  registry.reserve_scratch(volume, 2);
  registry.reserve_device_bytes([](const parallel::Decomposition& /*grid*/) { return 1000; });
  const parallel::Decomposition grid({.cells = sample_shape}, {1, 1, 1}, 0);
  for (const std::size_t real_bytes : {4, 8})
    EXPECT_EQ(registry.estimate_device_bytes(grid, real_bytes),
              exec::Layout::padded(sample_shape, {}, real_bytes).size() * (5 * real_bytes + 8) +
                  1000);
}

TEST_P(FieldStorage, SwapsRegistersAndReusesScratchFields) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  const fields::FieldId buffer = registry.add_field({{"buffer"}, ids.volume});
  registry.reserve_scratch(ids.volume, 2);
  const parallel::Context context = make_sample_context(get_serial_communicator(), get_device());
  fields::FieldStore<float> store(registry, context);

  float* next = store.get_next(ids.heat).origin;
  store.swap_registers(ids.heat);
  EXPECT_EQ(store.get_current(ids.heat).origin, next);
  store.swap_fields(ids.heat, buffer);
  EXPECT_EQ(store.get_current(buffer).origin, next);
  EXPECT_EQ(store.get_next(buffer).origin, nullptr);
  EXPECT_EQ(store.get_current(fields::FieldId{}).origin, nullptr);
  EXPECT_THROW(store.swap_registers(buffer), std::logic_error);
  EXPECT_THROW(store.swap_fields(buffer, ids.soil), std::logic_error);

  const auto first = store.acquire_scratch(ids.volume);
  float* released = nullptr;
  {
    const auto second = store.acquire_scratch(ids.volume);
    released = second.data();
    EXPECT_NE(first.data(), second.data());
    EXPECT_THROW(store.acquire_scratch(ids.volume), std::logic_error);
  }
  EXPECT_EQ(store.acquire_scratch(ids.volume).get_view().origin, released);
}

TEST_P(FieldStorage, ListsThePrognosticFieldsForEditing) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  registry.add_editable_diagnostic("vorticity");
  const parallel::Context context = make_sample_context(get_serial_communicator(), get_device());
  const fields::FieldStore<double> store(registry, context);
  const std::vector<fields::EditableField> editable = store.list_editable_fields();
  EXPECT_THAT(
      editable | std::views::transform(&fields::EditableField::name) |
          std::ranges::to<std::vector>(),
      ElementsAre("heat", "nest.heat", "class", "particle_id", "particle_cell", "vorticity"));
  const auto view = editable.at(2).view.value_or(io::AnyArrayView{});
  EXPECT_EQ(std::get<numerics::FieldView<std::int32_t>>(view).origin,
            store.get_current(ids.surface_class).origin);
  EXPECT_FALSE(editable.back().view);
}

TEST_P(FieldStorage, RejectsAnOverfullListADuplicateIdentifierAndAnUnboundField) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  const fields::ExternalFieldId external = registry.add_external_field("spectrum");
  const parallel::Context context = make_sample_context(get_serial_communicator(), get_device());
  fields::FieldStore<double> store(registry, context);
  EXPECT_THAT([&] { store.set_list_length(ids.particles, 21); },
              ThrowsMessage<std::runtime_error>(HasSubstr("expected at most 20 elements")));
  EXPECT_THAT([&] { store.list_checkpoint_entries(); },
              ThrowsMessage<std::logic_error>(HasSubstr("spectrum")));

  store.bind_field(external, [&] { return io::NamedField{"", store.get_next(ids.heat)}; });
  store.set_list_length(ids.particles, 2);
  store.assign_field(ids.particles.identifier,
                     [](const exec::Box&, Values& values) { values = {7, 7}; });
  EXPECT_THAT([&] { store.list_checkpoint_entries(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("got 7 twice")));
}

TEST_P(StoreOnRanks, FillsTheHalosOfMoreFieldsThanOneMessageHolds) {
  fields::FieldRegistry registry;
  const SampleIds ids = declare_sample_fields(registry);
  const std::array derived{registry.add_field({{"a"}, ids.volume, fields::FieldRole::derived}),
                           fields::FieldId{},
                           registry.add_field({{"b"}, ids.volume, fields::FieldRole::derived})};
  const parallel::Context context = make_sample_context(get_world_communicator(), get_device());
  fields::FieldStore<double> store(registry, context);
  const auto compute_value = [](fields::FieldId id, exec::Index3 cell) {
    for (const exec::Axis axis : exec::all_axes)
      cell[axis] = (cell[axis] + sample_shape[axis]) % sample_shape[axis];
    return 1000.0 * id.index + static_cast<double>(exec::get_linear_index(sample_shape, cell));
  };
  const std::array all_ids{ids.heat, derived.front(), derived.back()};
  for (const fields::FieldId id : all_ids)
    store.assign_field(id, [&](const exec::Box& slab, Values& values) {
      values.resize(slab.size());
      for (std::int64_t n = 0; n < std::ssize(values); ++n)
        values[n] = compute_value(id, slab.get_cell(n));
    });

  store.fill_prognostic_halos(ids.volume, parallel::Corners::yes);
  store.fill_halos(derived, parallel::Corners::yes);
  for (const fields::FieldId id : all_ids) {
    const numerics::FieldView<double> view = store.get_current(id);
    for (const exec::Index3 corner : {exec::Index3{-1, -1, -1}, view.layout.cells}) {
      double value = 0;
      get_device().copy(exec::Direction::to_host, &value, view.origin + view.layout.offset(corner),
                        sizeof value);
      EXPECT_EQ(value, compute_value(id, view.start + corner));
    }
  }
}

} // namespace
} // namespace barocline::test
