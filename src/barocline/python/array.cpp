#include <barocline/core/errors.hpp>
#include <barocline/numerics/sampling.hpp>
#include <barocline/python/bindings.hpp>

namespace barocline::python {
namespace {

using numerics::FieldView;

exec::Device& get_device(const Array& array) {
  return *std::visit([](const auto& view) { return view.device; }, array.field);
}

/// The components of `components` along the axes of `array`, in C order.
template <class T, class Component>
std::vector<T> select_components(const Array& array, exec::Triple<Component> components) {
  std::vector<T> selected;
  selected.reserve(array.axes.size());
  for (const exec::Axis axis : array.axes) selected.push_back(static_cast<T>(components[axis]));
  return selected;
}

exec::Box get_local_box(const Array& array) {
  return std::visit([](const auto& view) { return view.part(); }, array.field);
}

std::vector<std::size_t> get_shape(const Array& array) {
  return select_components<std::size_t>(array, get_local_box(array).cells);
}

/// The NumPy name of the element type.
std::string get_dtype_name(const Array& array) {
  return std::visit(
      []<class T>(const FieldView<T>&) {
        return (std::is_integral_v<T> ? "int" : "float") + std::to_string(8 * sizeof(T));
      },
      array.field);
}

/// Copies between two views of the same shape on the same device.
template <class T>
void copy_on_device(const FieldView<T>& source, const FieldView<T>& destination) {
  if (source.part().size() == 0) return;
  if constexpr (std::is_floating_point_v<T>) {
    source.device->run(numerics::Gather<T>{{source.layout.cells},
                                           source.layout,
                                           destination.layout,
                                           source.origin,
                                           destination.origin});
  } else { // the kernel is compiled only for real types
    std::vector<T> values(source.part().size());
    source.download(source.part(), values.data());
    destination.upload(destination.part(), values.data());
  }
}

/// A contiguous view of `values` with the device and the local box of `view`.
template <class T> FieldView<T> make_dense_view(const FieldView<T>& view, T* values) {
  return {view.device, values, exec::Layout::make_dense(view.layout.cells), view.start};
}

/// A view of the same memory, for NumPy or DLPack.
template <class Framework> nb::ndarray<Framework> export_array(const Array& array) {
  const auto make_tensor = [&]<class T>(const FieldView<T>& view) {
    const auto shape = get_shape(array);
    const auto strides = select_components<std::int64_t>(
        array, exec::Triple<std::int64_t>{1, view.layout.row_pitch, view.layout.level_pitch});
    const int kind = view.device->is_gpu() ? nb::device::cuda::value : nb::device::cpu::value;
    return nb::ndarray<Framework>(view.origin, shape.size(), shape.data(), nb::find(array),
                                  strides.data(), nb::dtype<T>(), kind,
                                  view.device->get_gpu_index());
  };
  return std::visit(make_tensor, array.field);
}

/// Copies all values from or to a contiguous array, which is on the host or on the same GPU.
template <bool is_written, class Dense> void copy_values(const Array& array, const Dense& dense) {
  const auto copy = [&]<class T>(const FieldView<T>& view) {
    const auto shape = get_shape(array);
    const bool is_on_host = dense.device_type() == nb::device::cpu::value;
    if (dense.dtype() != nb::dtype<T>() ||
        !std::equal(shape.begin(), shape.end(), dense.shape_ptr(), dense.shape_ptr() + dense.ndim(),
                    [](std::size_t a, std::int64_t b) { return std::cmp_equal(a, b); }))
      throw InputError("expected a GPU array with the field's shape and precision, got another");
    if (!is_on_host &&
        (!view.device->is_gpu() || dense.device_id() != view.device->get_gpu_index()))
      throw InputError("expected an array on the simulation's device, got one on GPU " +
                       std::to_string(dense.device_id()));
    if (view.part().size() == 0) return;
    const EngineCall call;
    view.device->synchronise();
    if constexpr (!is_written) view.download(view.part(), static_cast<T*>(dense.data()));
    else if (const auto* values = static_cast<const T*>(dense.data()); is_on_host)
      view.upload(view.part(), values);
    else copy_on_device(make_dense_view(view, const_cast<T*>(values)), view);
    view.device->synchronise();
  };
  std::visit(copy, array.field);
}

} // namespace

Array Array::copy() const {
  const auto copy_view = [&]<class T>(const FieldView<T>& view) {
    view.device->synchronise();
    const auto memory = std::make_shared<exec::Buffer<T>>(*view.device, view.part().size() + 1);
    const FieldView<T> destination = make_dense_view(view, memory->data());
    copy_on_device(view, destination);
    Array result{device_owner, memory, destination, axes, dimensions};
    view.device->synchronise();
    return result;
  };
  return std::visit(copy_view, field);
}

void bind_array(nb::module_& module) {
  nb::class_<Array>(module, "Array")
      .def_prop_ro("shape", get_shape)
      .def_prop_ro("start",
                   [](const Array& array) {
                     return select_components<int>(array, get_local_box(array).start);
                   })
      .def_ro("dimensions", &Array::dimensions)
      .def_prop_ro("dtype", get_dtype_name)
      .def_prop_ro("is_on_gpu", [](const Array& array) { return get_device(array).is_gpu(); })
      .def("as_numpy", export_array<nb::numpy>, nb::rv_policy::reference)
      .def("as_dlpack", export_array<nb::array_api>, nb::rv_policy::reference)
      .def("copy", &Array::copy, WithoutGil())
      .def("read_into", copy_values<false, nb::ndarray<nb::c_contig, nb::device::cpu>>)
      .def("write", copy_values<true, nb::ndarray<nb::c_contig, nb::ro>>);
}

} // namespace barocline::python
