#include "../../../examples/fading/fading.hpp"
#include "../../models/ocean/reactor.hpp"
#include <barocline/exec/compile.hpp>

BAROCLINE_KERNEL(barocline::ocean::React<Fading, double>)
BAROCLINE_KERNEL(barocline::ocean::React<Fading, float>)
BAROCLINE_KERNEL(barocline::ocean::React<barocline::test::Reactor, double>)
BAROCLINE_KERNEL(barocline::ocean::React<barocline::test::Reactor, float>)
