#include <barocline/models/ocean/diagnostics/wet_cell_means.hpp>

#include <barocline/models/ocean/diagnostics/diagnostic_kernels.hpp>

namespace barocline::ocean {

template <class Real>
WetCellMeans<Real>::WetCellMeans(const DeviceMesh& device_mesh, DenseFieldBuffer& dense_buffer,
                                 const std::vector<std::string>& names,
                                 const SourceFactory& make_source)
    : device_mesh_(device_mesh), dense_buffer_(dense_buffer) {
  for (const std::string& name : names) {
    const WetCellSource<Real> source = make_source(name);
    Group& group = source.is_2d ? surfaces_ : volumes_;
    components_[name] = {&group, static_cast<int>(group.sources.size())};
    group.sources.push_back(source);
  }
  const exec::RaggedColumns& owned = device_mesh.get_owned_cells();
  volumes_.item_count = owned.cells.first + owned.cells.count;
  surfaces_.item_count = owned.column_count;
  const int chunk = device_mesh.layout.packing.chunk;
  for (Group* group : {&volumes_, &surfaces_}) {
    const std::size_t size =
        group == &volumes_ ? device_mesh.layout.all.size : (owned.column_count / chunk + 1) * chunk;
    group->storage = {device_mesh.device, size * group->sources.size(),
                      exec::InitialContents::zero};
    group->means =
        device_mesh.make_view(group->storage.data(), static_cast<int>(group->sources.size()));
  }
}

template <class Real> void WetCellMeans<Real>::update_means(double fraction, bool precedes_step) {
  for (const Group* group : {&volumes_, &surfaces_}) {
    UpdateRunningMeans<Real> kernel{group->item_count, group->means, fraction};
    const auto launch_kernel = [&] {
      if (kernel.field_count > 0) device_mesh_.device.run(kernel);
      kernel.field_count = 0;
    };
    for (int component = 0; component < std::ssize(group->sources); ++component) {
      const WetCellSource<Real>& source = group->sources[component];
      if (source.precedes_step != precedes_step) continue;
      const Tracers<Real> values = source.get_values();
      kernel.fields.at(kernel.field_count++) = {values.data, values.stored, component};
      if (source.is_computed || kernel.field_count == std::ssize(kernel.fields)) launch_kernel();
    }
    launch_kernel();
  }
}

template <class Real> io::NamedField WetCellMeans<Real>::get_mean(const std::string& name) {
  const auto [group, component] = components_.at(name);
  const Tracers<double> mean = group->means.get_subview(component);
  return group == &surfaces_
             ? dense_buffer_.make_column_field(mean)
             : dense_buffer_.make_checkpoint_field(mean, group->sources[component].axis);
}

template class WetCellMeans<float>;
template class WetCellMeans<double>;

} // namespace barocline::ocean
