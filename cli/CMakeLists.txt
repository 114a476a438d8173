file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(stackmill ${sources})
sm_sanitize(stackmill)
target_compile_definitions(stackmill PRIVATE "SM_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(stackmill PRIVATE sm_readers sm_writers)

# The program finds the agent from its own place, so an installation can be moved.
file(RELATIVE_PATH agent_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/stackmill")
set_source_files_properties(jvm/library.c PROPERTIES
                            COMPILE_DEFINITIONS "SM_AGENT_FROM_PROGRAM=\"${agent_folder}\"")
target_link_libraries(stackmill PRIVATE ${CMAKE_DL_LIBS})

install(TARGETS stackmill RUNTIME)
