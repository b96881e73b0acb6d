#include <barocline/exec/compile.hpp>
#include <barocline/models/ocean/biogeochemistry/react.hpp>
#include <barocline/models/ocean/biogeochemistry/user/custom_model.hpp>

BAROCLINE_KERNEL(barocline::ocean::React<barocline::ocean::CustomModel<double>, double>)
BAROCLINE_KERNEL(barocline::ocean::React<barocline::ocean::CustomModel<float>, float>)
