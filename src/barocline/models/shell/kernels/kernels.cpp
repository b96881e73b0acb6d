#include <barocline/exec/compile.hpp>
#include <barocline/models/shell/kernels/explicit_terms.hpp>
#include <barocline/models/shell/kernels/modes.hpp>
#include <barocline/models/shell/kernels/pack_profiles.hpp>
#include <barocline/models/shell/kernels/walls.hpp>

using namespace barocline::shell;

BAROCLINE_KERNEL(ExplicitTerms)
BAROCLINE_KERNEL(AdvanceCoefficients)
BAROCLINE_KERNEL(ComputeTendency)
BAROCLINE_KERNEL(AddLinearTerm)
BAROCLINE_KERNEL(EnforceWallConstraints)
BAROCLINE_KERNEL(UpdateCoreMomentum)
BAROCLINE_KERNEL(AddCoreAdvection)
BAROCLINE_KERNEL(PackProfiles)
