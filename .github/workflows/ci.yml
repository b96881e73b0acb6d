name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # The test of the wheel mounts a root file system of its own.
      options: --privileged
    steps:
      - name: Install what the actions need
        run: |
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends binutils bzip2 ca-certificates curl git libc6-dev python3
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: Install GCC 16 and CMake 4.4
        run: |
          micromamba create --yes --prefix /opt/cmake --override-channels --channel conda-forge cmake=4.4
          micromamba create --yes --prefix /opt/gcc --override-channels --channel conda-forge gxx_impl_linux-64=16
          ln -s /opt/cmake/bin/cmake /opt/cmake/bin/ctest /usr/local/bin
          # With this sysroot, the compilers use Debian's headers and libraries.
          for tool in gcc g++ cc c++; do
            printf '#!/bin/sh\nexec /opt/gcc/bin/x86_64-conda-linux-gnu-%s --sysroot=/ "$@"\n' "$tool" \
              >"/usr/local/bin/$tool"
            chmod +x "/usr/local/bin/$tool"
          done
          echo /opt/gcc/lib >/etc/ld.so.conf.d/00-gcc.conf
          ldconfig
      - run: .ci/run
      - uses: actions/upload-artifact@v7
        with:
          name: manual
          path: build/manual/site
          if-no-files-found: error
