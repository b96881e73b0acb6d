// Whether a launcher started this process as an MPI rank, from its environment.

#include <barocline/parallel/communicator.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <unistd.h>

namespace barocline::parallel {
namespace {

bool is_variable_set(const char* name) { return std::getenv(name) != nullptr; }

/// 0 if the environment variable is not set.
int read_integer_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? static_cast<int>(std::strtol(value, nullptr, 10)) : 0;
}

bool has_pmi_rank() {
  return std::ranges::any_of(std::array{"PMIX_RANK", "PMI_RANK", "PALS_RANKID"}, is_variable_set);
}

/// Whether Slurm's step variables are only inherited: every command in the shell of
/// `srun -n 8 --pty bash` has those of task 0, as has a batch job submitted from that shell.
bool inherits_slurm_step() {
  // MPICH's and Intel's mpiexec set this for their own ranks.
  if (is_variable_set("MPI_LOCALNRANKS") || read_integer_variable("SLURM_PROCID") != 0)
    return false;
  const pid_t task_pid = read_integer_variable("SLURM_TASK_PID"); // srun sets it for every task
  if (!is_variable_set("SLURM_PTY_PORT") && !is_variable_set("SLURM_PTY_WIN_ROW"))
    return task_pid == 0 && !has_pmi_rank() && !is_variable_set("PMI_SIZE");
  // An srun inside that shell passes the SLURM_PTY variables on. A rank is then the task itself,
  // or the child of a wrapper script and so in the task's process group, whereas an interactive
  // shell gives each command a new group.
  const bool is_in_task_group = task_pid > 0 && getpgid(task_pid) == getpgrp();
  return task_pid != getpid() && !(is_in_task_group && has_pmi_rank());
}

} // namespace

int get_launched_rank_count() {
  if (const int count = read_integer_variable("OMPI_COMM_WORLD_SIZE"); count > 0) return count;
  if (inherits_slurm_step()) return 0;
  if (const int count = read_integer_variable("PMI_SIZE"); count > 0) return count;
  if (const int count = read_integer_variable("SLURM_STEP_NUM_TASKS"); count > 1) return count;
  return has_pmi_rank() ? 1 : 0;
}

} // namespace barocline::parallel
