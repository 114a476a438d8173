# Compiler settings and helper functions that every folder shares.

option(STACKMILL_RECORDING "Build the agent, record, attach and counters, which need Linux" ON)
option(STACKMILL_WERROR "Treat compiler warnings as errors" OFF)
option(STACKMILL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(STACKMILL_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree mirrors an installation, so the program finds the agent in both the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/stackmill")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# Fused multiply-add would make one processor's rounding, and so its output, differ from another's.
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -ffp-contract=off)
if(STACKMILL_WERROR)
  add_compile_options(-Werror)
endif()
include_directories("${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${PROJECT_BINARY_DIR}/generated")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Applies the sanitizers, if they are on, to one target.
function(sm_sanitize target)
  if(STACKMILL_SANITIZE)
    set(flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
              -fno-omit-frame-pointer)
    target_compile_options(${target} PRIVATE ${flags})
    target_link_options(${target} PRIVATE ${flags})
  elseif(STACKMILL_SANITIZE_THREADS)
    target_compile_options(${target} PRIVATE -fsanitize=thread)
    target_link_options(${target} PRIVATE -fsanitize=thread)
  endif()
endfunction()

# Makes the static library `target` from every C file in the current folder and below.
function(sm_folder_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(${target} STATIC ${sources})
  sm_sanitize(${target})
endfunction()

# Compiles the files that follow `folder`, one after another, into `target` as
# `const char <symbol>[]`, ended by a NUL.
function(sm_embed target symbol folder)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/" OUTPUT_VARIABLE files)
  set(output "${PROJECT_BINARY_DIR}/generated/embedded/${symbol}.c")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} "-DSYMBOL=${symbol}" "-DINPUTS=${files}"
            "-DOUTPUT=${output}" -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${files} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
endfunction()
