# shellcheck shell=bash disable=SC2034
# Functions for the other scripts, which source this from the root of the source tree.

BUILD_PACKAGES=(make libcli11-dev libeigen3-dev libfftw3-dev libfmt-dev libudunits2-dev
  libnetcdf-dev libopenmpi-dev libpnetcdf-dev openmpi-bin
  libtomlplusplus-dev nlohmann-json3-dev python3-dev python3-venv)
TEST_PACKAGES=(libgmock-dev libgtest-dev librapidcheck-dev netcdf-bin)
SANITIZER_PACKAGES=(clang-22 libclang-rt-22-dev libomp-22-dev)
LINT_PACKAGES=(clang-22 clang-format-22 clang-tidy-22 libomp-22-dev git shellcheck)
# The oldest glibc on which the self-contained wheel runs.
WHEEL_GLIBC=2.28

# Installs those of the named Debian or Ubuntu packages that are missing.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed; docs/installation.md lists what is needed."
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs NVIDIA's CUDA 13.5 compiler from PyPI into build/, and selects it.
install_pypi_nvcc() {
  local toolkit=$PWD/build/cuda-13.5
  export CUDACXX=$toolkit/nvidia/cu13/bin/nvcc
  [[ -x $CUDACXX ]] && return
  echo "Fetching NVIDIA's CUDA 13.5 compiler from PyPI into $toolkit"
  install_missing python3-pip
  python3 -m pip install --quiet --target "$toolkit" 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm,cufft]==13.5.*'
  ln -sfn lib "$toolkit/nvidia/cu13/lib64"
}

# Installs a CUDA compiler if there is a GPU, or BAROCLINE_CUDA is ON, and no nvcc works.
provide_nvcc() {
  local gpu_list driver_version capability
  [[ -z ${CUDACXX:-}${CUDAHOSTCXX:-} ]] || return 0
  # nvcc before 13.4 rejects GCC 16, unless it is configured with another host compiler.
  PATH=$PATH:/usr/local/cuda/bin nvcc -E -x cu /dev/null &>/dev/null && return
  if ! gpu_list=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null); then
    [[ ${BAROCLINE_CUDA:-} != ON ]] || install_pypi_nvcc
    return
  fi
  IFS=', ' read -r driver_version capability <<<"$gpu_list"
  if ((${driver_version%%.*} >= 580 && ${capability/./} >= 75)); then
    # An older driver runs this compiler's machine code, but cannot compile its PTX.
    export CUDAARCHS=${CUDAARCHS:-${capability/./}-real}
    install_pypi_nvcc
  elif apt-cache policy nvidia-cuda-toolkit 2>/dev/null | grep -q 'Candidate: 12\.'; then
    install_missing nvidia-cuda-toolkit
  else
    echo "No installable CUDA compiler supports driver $driver_version, so the GPU back end cannot be built."
    echo "Install CUDA 12 or later, or driver 580 or later, and run this script again."
  fi
}

# Creates build/venv, with the Python packages that the tests and the lint need.
provide_venv() {
  # Without cached bytecode, each of the tests' many Python processes would compile Matplotlib or xarray again.
  unset PYTHONDONTWRITEBYTECODE
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  cmp --quiet python/requirements-dev.txt build/venv/requirements.txt && return
  build/venv/bin/pip install --quiet --no-compile --requirement python/requirements-dev.txt
  cp python/requirements-dev.txt build/venv/requirements.txt
}
WITH_MODULE=(-DBAROCLINE_MODULE=ON "-DPython_EXECUTABLE=$PWD/build/venv/bin/python"
  "-DBAROCLINE_PYTHON=$PWD/build/venv/bin/python")

# Builds a CMake preset; further arguments go to CMake.
build_preset() {
  provide_nvcc
  cmake --preset "$@" ${BAROCLINE_CUDA:+"-DBAROCLINE_CUDA=$BAROCLINE_CUDA"}
  cmake --build --preset "$1" --parallel "$(nproc)"
}

# Creates an environment of conda-forge packages in the directory $1, unless it has those that follow already.
provide_conda_environment() {
  local prefix=$1
  shift
  [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba: expected it on the PATH; CONTRIBUTING.md says what it is needed for" >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge
  # ICU would double the size of the wheel, and needs a new C++ library.
  echo 'icu <0a0' >"$prefix/conda-meta/pinned"
  micromamba install --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
  echo "$*" >"$prefix/packages.txt"
}
