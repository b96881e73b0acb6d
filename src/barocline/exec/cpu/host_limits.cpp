#include <barocline/exec/cpu/host_limits.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <limits>
#include <omp.h>
#include <optional>
#include <sstream>
#include <sys/resource.h>
#include <unistd.h>
#include <vector>

namespace barocline::exec {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// The number after `label` in a system file. cgroups write "max" or -1 where there is no limit.
std::optional<double> read_system_number(const fs::path& file, std::string_view label = "") {
  double number = 0;
  std::istringstream text(read_system_entry(file, label));
  return text >> number && number >= 0 ? std::optional(number) : std::nullopt;
}

bool list_contains(const std::string& comma_separated, const std::string& item) {
  return (',' + comma_separated + ',').contains(',' + item + ',');
}

/// This process's path in the v1 hierarchy of `controller`, or in the v2 hierarchy for "".
std::optional<fs::path> find_cgroup(const fs::path& root, const std::string& controller) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);)
    if (list_contains(controllers, controller)) return path;
  return {};
}

/// The directories of this process's cgroup and its visible ancestors, in both hierarchies.
std::vector<fs::path> list_cgroup_directories(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> directories;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // ID, parent, device, root of the mount, mount point, ..., "-", type, source, options
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>{words}, {});
    if (fields.size() < 10) continue;
    const std::string& type = fields[fields.size() - 3];
    if (type != "cgroup2" && (type != "cgroup" || !list_contains(fields.back(), controller)))
      continue;
    const auto cgroup = find_cgroup(root, type == "cgroup" ? controller : "");
    if (!cgroup) continue;
    directories.push_back(root / fs::path(fields[4]).relative_path());
    // A container mounts only a subtree.
    for (const fs::path& name : cgroup->lexically_relative(fields[3])) {
      if (name == "..") break;
      directories.push_back(directories.back() / name);
    }
  }
  return directories;
}

/// The page cache counts against the limit too, but the kernel reclaims it on demand.
double get_free_cgroup_memory(const fs::path& directory) {
  const auto read_usage = [&](std::string_view label) {
    return read_system_number(directory / "memory.stat", label).value_or(0);
  };
  if (const auto limit = read_system_number(directory / "memory.max"))
    return *limit - read_usage("anon ") - read_usage("shmem ");
  if (const auto limit = read_system_number(directory / "memory.limit_in_bytes"))
    return *limit - read_usage("total_rss ") - read_usage("total_shmem ");
  return unlimited;
}

double get_cgroup_cpu_quota(const fs::path& directory) {
  double quota = 0, period = 0;
  if (std::ifstream(directory / "cpu.max") >> quota >> period) return quota / period;
  return read_system_number(directory / "cpu.cfs_quota_us").value_or(unlimited) /
         read_system_number(directory / "cpu.cfs_period_us").value_or(1);
}

} // namespace

std::string read_system_entry(const fs::path& file, std::string_view label) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(label)) return line.substr(label.size());
  return {};
}

double get_free_host_memory(const fs::path& root) {
  const auto kibibytes = read_system_number(root / "proc/meminfo", "MemAvailable:");
  double bytes = kibibytes ? *kibibytes * 1024
                           : static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const fs::path& directory : list_cgroup_directories(root, "memory"))
    bytes = std::min(bytes, get_free_cgroup_memory(directory));
  return std::max(bytes, 0.0);
}

double get_free_address_space() {
  double bytes = unlimited;
  for (const auto& [resource, usage_label] :
       {std::pair{RLIMIT_AS, "VmSize:"}, std::pair{RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
    const double usage = read_system_number("/proc/self/status", usage_label).value_or(0) * 1024;
    bytes = std::min(bytes, static_cast<double>(limit.rlim_cur) - usage);
  }
  return std::max(bytes, 0.0);
}

double get_cpu_quota(const fs::path& root) {
  double cores = unlimited;
  for (const fs::path& directory : list_cgroup_directories(root, "cpu"))
    cores = std::min(cores, get_cgroup_cpu_quota(directory));
  return cores;
}

int choose_thread_count(int core_count, int process_count, double cpu_quota) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  const double quota_threads = std::max(1.0, std::ceil(cpu_quota) / process_count);
  return static_cast<int>(std::min<double>(core_count, quota_threads));
}

} // namespace barocline::exec
