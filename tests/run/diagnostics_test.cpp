#include <barocline/diagnostics/sink.hpp>

#include "support/support.hpp"

namespace barocline::test {
namespace {

using diagnostics::Kind;

/// Has three groups of statistics, and records which of them it computes.
class CountingSource final : public diagnostics::DiagnosticSource {
public:
  CountingSource() {
    registry.add_group("flux").add_profile("flux", "K m s-1", "heat flux", "z");
    registry.add_group("height", {"flux"})
        .add_statistic({.name = "height", .unit = "m", .allows_missing_values = true});
    registry.add_group("range").add_extremes({"theta", "K", "potential temperature"});
  }

  void compute_diagnostics(diagnostics::DiagnosticSink& sink) override {
    for (const char* group : {"flux", "height", "range"})
      if (sink.is_requested(group)) computed_groups.emplace_back(group);
    if (sink.is_requested("flux")) sink.set_profile("flux", flux);
    if (sink.is_requested("height")) sink.set_scalar("height", sink.get_statistics().at("flux")[1]);
    if (sink.is_requested("range")) sink.set_scalar("theta_min", 280);
  }

  diagnostics::Statistics evaluate_statistic(const std::string& name) {
    const auto plan = registry.plan_evaluation({*registry.find_diagnostic(Kind::statistic, name)});
    diagnostics::Statistics statistics = evaluate_plan(plan, *this);
    check_statistics_finite(plan, statistics);
    return statistics;
  }

  diagnostics::DiagnosticRegistry registry;
  Values flux{1, 2};
  std::vector<std::string> computed_groups;
};

TEST(DiagnosticRegistry, ComputesOnlyTheRequestedGroupAndItsDependencies) {
  CountingSource source;
  EXPECT_EQ(source.evaluate_statistic("HEIGHT"), (diagnostics::Statistics{{"height", {2}}}));
  EXPECT_THAT(source.computed_groups, testing::ElementsAre("flux", "height"));
}

TEST(DiagnosticRegistry, AcceptsOnlyNanAndOnlyWhereMissingValuesAreDeclared) {
  CountingSource source;
  source.flux[1] = NAN;
  EXPECT_TRUE(std::isnan(source.evaluate_statistic("height").at("height")[0]));
  EXPECT_THROW(source.evaluate_statistic("flux"), diagnostics::NonFiniteStatistic);
  source.flux[1] = INFINITY;
  EXPECT_THROW(source.evaluate_statistic("height"), diagnostics::NonFiniteStatistic);
}

TEST(DiagnosticRegistry, ReportsErrorsOfTheModel) {
  CountingSource source;
  EXPECT_THROW(source.evaluate_statistic("theta_max"), std::logic_error); // never set
  EXPECT_THROW(source.registry.add_group("flux"), std::logic_error);
  EXPECT_THROW(source.registry.add_group("cloud", {"moisture"}), std::logic_error);
  const diagnostics::DiagnosticGroup group = source.registry.add_group("state");
  EXPECT_THROW(group.add_scalar("Flux", "1", "duplicate"), InputError);
  group.add_field({"flux", "K m s-1", "heat flux", "", {"y", "x"}});
  EXPECT_EQ(source.registry.find_diagnostic(Kind::field, "flux")->group, "state");
}

} // namespace
} // namespace barocline::test
