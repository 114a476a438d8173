sm_folder_library(sm_jvm)
target_link_libraries(sm_jvm PUBLIC sm_base PRIVATE ${CMAKE_DL_LIBS})

# The program finds the agent from its own place, so an installation can be moved.
file(RELATIVE_PATH agent_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/stackmill")
set_source_files_properties(library.c PROPERTIES
                            COMPILE_DEFINITIONS "SM_AGENT_FROM_PROGRAM=\"${agent_folder}\"")
