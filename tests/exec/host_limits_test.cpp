// The files follow the kernel's documentation of cgroups v1 and v2, and proc(5).

#include "support/support.hpp"
#include <barocline/exec/cpu/host_limits.hpp>

#include <cmath>
#include <cstdlib>
#include <fstream>

namespace barocline::test {
namespace {

constexpr double gibibyte = 1 << 30;

void write_system_files(const TemporaryDirectory& root,
                        const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  std::ofstream(root / "proc/meminfo") << "MemTotal: 134217728 kB\nMemAvailable:   67108864 kB\n";
}

TEST(HostLimits, AreTheMinimumOverCgroupV2Ancestors) {
  const TemporaryDirectory root;
  write_system_files(
      root, {{"proc/self/cgroup", "0::/job/step/task"},
             {"proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 none rw"},
             {"sys/fs/cgroup/job/memory.max", "4294967296"},
             {"sys/fs/cgroup/job/memory.stat", "anon 1073741824\nfile 2147483648\nanon_thp 7"},
             {"sys/fs/cgroup/job/cpu.max", "800000 100000"},
             {"sys/fs/cgroup/job/step/memory.max", "8589934592"},
             {"sys/fs/cgroup/job/step/cpu.max", "125000 50000"},
             {"sys/fs/cgroup/job/step/task/memory.max", "max"},
             {"sys/fs/cgroup/job/step/task/cpu.max", "max 100000"},
             {"sys/fs/cgroup/other/memory.max", "4096"}});
  EXPECT_EQ(exec::get_free_host_memory(root.path()), 3 * gibibyte);
  EXPECT_EQ(exec::get_cpu_quota(root.path()), 2.5);
}

TEST(HostLimits, FollowCgroupV1MountsOfAContainer) {
  const TemporaryDirectory root;
  write_system_files(
      root,
      {{"proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/a/b\n3:cpu,cpuacct:/docker/a\n0::/"},
       {"proc/self/mountinfo",
        "39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
        "40 36 0:36 /docker/a /cg/memory rw master:1 - cgroup cgroup rw,memory\n"
        "41 36 0:37 /docker/a /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct"},
       {"cg/memory/memory.limit_in_bytes", "9223372036854771712"},
       {"cg/memory/b/memory.limit_in_bytes", "3221225472"},
       {"cg/memory/b/memory.stat", "rss 1\ntotal_cache 5\ntotal_rss 1073741824"},
       {"cg/cpu,cpuacct/cpu.cfs_quota_us", "300000"},
       {"cg/cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  EXPECT_EQ(exec::get_free_host_memory(root.path()), 2 * gibibyte);
  EXPECT_EQ(exec::get_cpu_quota(root.path()), 3);
  write_system_files(root, {{"cg/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                            {"cg/memory/b/memory.limit_in_bytes", "9223372036854771712"}});
  EXPECT_EQ(exec::get_free_host_memory(root.path()), 64 * gibibyte);
  EXPECT_TRUE(std::isinf(exec::get_cpu_quota(root.path())));
}

TEST(HostLimits, DivideTheCpuQuotaAmongProcesses) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) GTEST_SKIP() << "OMP_NUM_THREADS overrides it";
  EXPECT_EQ(exec::choose_thread_count(64, 1, 2.5), 3);
  EXPECT_EQ(exec::choose_thread_count(16, 4, 10), 2);
  EXPECT_EQ(exec::choose_thread_count(16, 4, 0.5), 1);
  EXPECT_EQ(exec::choose_thread_count(16, 4, INFINITY), 16);
}

} // namespace
} // namespace barocline::test
