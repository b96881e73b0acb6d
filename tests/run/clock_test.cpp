#include <barocline/io/netcdf/record_file.hpp>
#include <barocline/run/clock.hpp>
#include <barocline/run/progress.hpp>

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <sstream>

namespace barocline::run {
namespace {

TEST(Clock, RoundingNeverAddsOrDropsAStep) {
  EXPECT_TRUE(rc::check([] {
    const auto steps_per_second = *rc::gen::inRange<std::int64_t>(1, 5000);
    const auto seconds = *rc::gen::inRange<std::int64_t>(1, 1'000'000);
    Clock clock;
    clock.set_dt(300.0 / static_cast<double>(steps_per_second) / 450 * 1.5);
    const auto end = static_cast<double>(seconds);
    RC_ASSERT(clock.count_steps_within(end) == seconds * steps_per_second);
    RC_ASSERT(clock.count_steps_to_reach(end) == seconds * steps_per_second);
    clock.advance(seconds * steps_per_second);
    RC_ASSERT(clock.has_reached(end));
    RC_ASSERT(clock.compute_next_multiple(1) == end + 1);
  }));
}

TEST(Clock, DoesNotDriftAsTheStepChanges) {
  Clock clock;
  for (int n = 0; n < 2'000'000; ++n) {
    clock.set_dt(n % 2 == 0 ? 0.1 : 0.2);
    clock.advance(1);
  }
  EXPECT_DOUBLE_EQ(clock.get_time(), 300'000);
}

std::string capture_progress_output(bool is_terminal) {
  std::ostringstream out;
  {
    Progress progress({out, is_terminal}, 0);
    for (int step = 1; step <= 1000; ++step)
      progress.update(step / 1000.0, step, io::Epoch{}.format_time(step));
  }
  return out.str();
}

TEST(Progress, PrintsPlainLinesToALog) {
  const std::string log = capture_progress_output(false);
  EXPECT_EQ(std::ranges::count(log, '\n'), 10);
  EXPECT_EQ(log.find_first_of("\r\x1b"), std::string::npos);
  EXPECT_THAT(log, testing::HasSubstr(" 50%  step 500  t = 500 s"));
}

TEST(Progress, RedrawsOneBarOnATerminal) {
  const std::string bar = capture_progress_output(true);
  EXPECT_EQ(std::ranges::count(bar, '\n'), 1);
  EXPECT_THAT(bar,
              testing::HasSubstr("\r[####################] 100%  step 1000  t = 1000 s  0 s left"));
  EXPECT_EQ(format_wall_time(185), "3 min 05 s");
  EXPECT_EQ(format_wall_time(7800), "2 h 10 min");
}

} // namespace
} // namespace barocline::run
