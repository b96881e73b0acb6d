#include <barocline/run/schema.hpp>

#include <barocline/run/output_config.hpp>

namespace barocline::run {

io::Schema make_shared_schema(const std::vector<std::string>& models) {
  using enum io::Type;
  using io::positive;
  io::Schema schema{
      {.name = "model",
       .type = choice,
       .choices = models,
       .required = true,
       .help = "The model that runs the case."},
      {.name = "description",
       .type = text,
       .may_change_on_restart = true,
       .help = "A one-line description of the case, used as the title of its output files."},
      {.name = "precision",
       .type = choice,
       .fallback = "double",
       .choices = {"double", "single"},
       .help = "Floating-point precision of the model state and of the arithmetic."},
      {.name = "time.end",
       .type = duration,
       .unit = "s",
       .range = io::non_negative,
       .replaces = "time.steps",
       .may_change_on_restart = true,
       .help = "Model time at which the run ends. The last step is shortened to reach it exactly."},
      {.name = "time.steps",
       .type = integer,
       .range = {0, 1e15},
       .replaces = "time.end",
       .may_change_on_restart = true,
       .help = "Total number of time steps after which the run ends, unless it reaches time.end "
               "first."},
      {.name = "time.dt",
       .type = duration,
       .unit = "s",
       .range = positive,
       .may_change_on_restart = true,
       .help = "A fixed time step. If not set, the model computes a stable one."},
      {.name = "time.wall_limit",
       .type = duration,
       .unit = "s",
       .range = positive,
       .may_change_on_restart = true,
       .help = "Wall-clock time after which the run writes a checkpoint and stops; set it below "
               "the time limit of a batch job."},
      {.name = "input.metadata",
       .type = choice,
       .fallback = "apply",
       .choices = {"apply", "ignore"},
       .format_1_value = "ignore",
       .help =
           "Whether to apply the units, coordinates, valid ranges and auxiliary time coordinates "
           "of NetCDF input. Choose ignore to read files with wrong metadata by array index."}};
  schema.append_range(make_output_schema());
  schema.append_range(io::Schema{
      {.name = "checkpoint.enabled",
       .type = flag,
       .fallback = "true",
       .may_change_on_restart = true,
       .help = "Whether to write checkpoint.nc, which a restart needs."},
      {.name = "checkpoint.interval",
       .type = duration,
       .unit = "s",
       .range = positive,
       .may_change_on_restart = true,
       .help = "Model time between checkpoints. One is always written at the end."},
      {.name = "checkpoint.steps",
       .type = integer,
       .range = {1, 1e15},
       .may_change_on_restart = true,
       .help = "Number of time steps between checkpoints, in addition to those of "
               "checkpoint.interval."},
      {.name = "checkpoint.wall_interval",
       .type = duration,
       .unit = "s",
       .fallback = "30min",
       .range = positive,
       .may_change_on_restart = true,
       .help = "Maximum wall-clock time between checkpoints."},
      {.name = "parallel.ranks",
       .type = counts,
       .fallback = "[0, 0, 0]",
       .range = {0, 1e6},
       .may_change_on_restart = true,
       .help = "Number of MPI ranks along x, y and z. A count of 0 is chosen automatically."},
      {.name = "parallel.transport",
       .type = choice,
       .fallback = "auto",
       .choices = {"auto", "ipc", "nccl", "direct", "staged"},
       .may_change_on_restart = true,
       .help = "Path of the messages between GPUs: CUDA IPC within one node (ipc), NCCL (nccl), a "
               "CUDA-aware MPI (direct), or any MPI through host memory (staged). With auto, a "
               "node's GPUs use CUDA IPC, and the fastest of the other paths connects the nodes."},
      {.name = "parallel.self_messages",
       .type = flag,
       .fallback = "false",
       .may_change_on_restart = true,
       .help = "Whether a rank that is its own periodic neighbour sends its halos through MPI; for "
               "measuring the cost of messages."},
  });
  return schema;
}

double count_grid_cells(const io::Case& settings) {
  double cells = 1;
  for (const char* key : {"grid.nx", "grid.ny", "grid.nz"})
    if (settings.is_declared(key))
      cells *= static_cast<double>(settings.find<std::int64_t>(key).value_or(1));
  return cells;
}

} // namespace barocline::run
