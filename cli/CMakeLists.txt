file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(stackmill ${sources})
sm_sanitize(stackmill)
target_compile_definitions(stackmill PRIVATE "SM_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(stackmill PRIVATE sm_readers sm_writers)

install(TARGETS stackmill RUNTIME)
