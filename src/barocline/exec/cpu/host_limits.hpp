#pragma once
// The memory and CPU time that Linux, containers and batch schedulers grant to this process.
// `root` is the directory that contains proc and sys.

#include <filesystem>
#include <string>
#include <string_view>

namespace barocline::exec {

/// The text after `label` on the first line of `file` that starts with it; empty if none does.
std::string read_system_entry(const std::filesystem::path& file, std::string_view label);

/// Bytes available on the host, within the limits of this process's cgroup (v1 or v2) and its
/// ancestors. The processes of a job share them.
double get_free_host_memory(const std::filesystem::path& root = "/");

/// Bytes that RLIMIT_AS and RLIMIT_DATA still allow this process; infinite without such limits.
double get_free_address_space();

/// The minimum CPU quota of this process's cgroup and its ancestors, in cores; infinite if none.
double get_cpu_quota(const std::filesystem::path& root = "/");

/// OMP_NUM_THREADS if it is set; otherwise `core_count`, limited to an equal fraction of the CPU
/// quota for each of `process_count` processes.
int choose_thread_count(int core_count, int process_count, double cpu_quota = get_cpu_quota());

} // namespace barocline::exec
