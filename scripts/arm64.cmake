# CMake's toolchain file for arm64. ARM64_ROOT is the folder with the libraries: see arm64.sh.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_SYSROOT ${ARM64_ROOT})
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ARM64_ROOT)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
# As most distributions build for arm64: return addresses are signed where the processor can.
set(CMAKE_C_FLAGS_INIT -mbranch-protection=standard)
# Lines and functions only, since full debug information takes a fifth of the time to compile.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g1 -DNDEBUG" CACHE STRING "")
# QEMU's own algorithm for the signatures is many times faster than the architecture's.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu max,pauth-impdef=on -L ${ARM64_ROOT}
  -E SAMPLER_UNDER_QEMU=1)
