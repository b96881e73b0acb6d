#include <barocline/exec/compile.hpp>
#include <barocline/models/ocean/biogeochemistry/bfm/model.hpp>
#include <barocline/models/ocean/biogeochemistry/react.hpp>

using namespace barocline::ocean;

BAROCLINE_KERNEL(React<bfm::Model<double>, double>)
BAROCLINE_KERNEL(React<bfm::Model<double, true>, double>)
BAROCLINE_KERNEL(React<bfm::Model<float>, float>)
