file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|allocator)\\.c$")
add_library(sm_cli STATIC ${sources})
sm_sanitize(sm_cli)
target_compile_definitions(sm_cli PUBLIC "SM_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(sm_cli PUBLIC sm_readers sm_writers)

# The program finds the agent from its own place, so an installation can be moved.
file(RELATIVE_PATH agent_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/stackmill")
set_source_files_properties(jvm/library.c PROPERTIES
                            COMPILE_DEFINITIONS "SM_AGENT_FROM_PROGRAM=\"${agent_folder}\"")
target_link_libraries(sm_cli PUBLIC ${CMAKE_DL_LIBS})

add_executable(stackmill main.c)
sm_sanitize(stackmill)
# AddressSanitizer has an allocator of its own.
if(NOT STACKMILL_SANITIZE)
  target_sources(stackmill PRIVATE allocator.c)
endif()
target_link_libraries(stackmill PRIVATE sm_cli)
install(TARGETS stackmill RUNTIME)

# The program writes its own man page and completions, so a cross build needs an emulator for them.
function(sm_install_page option file folder)
  set(output "${PROJECT_BINARY_DIR}/share/${file}")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
  add_custom_command(OUTPUT "${output}" COMMAND stackmill ${option} > "${output}" DEPENDS stackmill)
  add_custom_target(page${option} ALL DEPENDS "${output}")
  install(FILES "${output}" DESTINATION "${folder}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  sm_install_page(--man-page stackmill.1 "${CMAKE_INSTALL_MANDIR}/man1")
  sm_install_page(--bash-completion stackmill "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  sm_install_page(--zsh-completion _stackmill "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions")
endif()
