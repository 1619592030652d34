# What `cmake --install` puts where, and the .deb.
set(CMAKE_INSTALL_DOCDIR share/doc/swell)
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS swell)
install(TARGETS swell_shared EXPORT Swell INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/swell TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(generated ${PROJECT_BINARY_DIR}/generated)
install(EXPORT Swell NAMESPACE Swell:: FILE SwellConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Swell)
write_basic_package_version_file(${generated}/SwellConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/SwellConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Swell)

# Relative to itself, so that the prefix can be chosen when installing.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT ${generated}/swell.pc @ONLY CONTENT [[
Name: Swell
Description: @PROJECT_DESCRIPTION@
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@headers@
Libs: -L${pcfiledir}/.. -lswell
]])
install(FILES ${generated}/swell.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

function(install_printed topic folder name)
  add_custom_command(TARGET swell POST_BUILD COMMAND swell print ${topic} > ${generated}/${topic}.txt)
  install(FILES ${generated}/${topic}.txt DESTINATION ${folder} RENAME ${name})
endfunction()
install_printed(man ${CMAKE_INSTALL_MANDIR}/man1 swell.1)
install_printed(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions swell)
install_printed(zsh ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _swell)
install_printed(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d swell.fish)

# For Debian's Python, so only the .deb has it. The wheel serves every other.
set(python_folder lib/python3/dist-packages)
install(DIRECTORY python/ DESTINATION ${python_folder} COMPONENT debian-python EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
file(RELATIVE_PATH library /usr/${python_folder}/swell /usr/${CMAKE_INSTALL_LIBDIR}/libswell.so.0)
file(CREATE_LINK ${library} ${generated}/libswell.so.0 SYMBOLIC)
install(FILES ${generated}/libswell.so.0 DESTINATION ${python_folder}/swell COMPONENT debian-python EXCLUDE_FROM_ALL)

# The wheel has the usual layout under the environment's prefix, less what is only for C, and the Python package has a
# library of its own, since no fixed path leads from it to that prefix.
if(SKBUILD)
  install(FILES python/swell_triton_hook.py python/swell_triton_hook.pth DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL)
  configure_file(cmake/FillWheel.cmake.in ${generated}/FillWheel.cmake @ONLY)
  install(SCRIPT ${generated}/FillWheel.cmake COMPONENT wheel EXCLUDE_FROM_ALL)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME swell)
set(CPACK_PACKAGE_CONTACT "The Swell maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Compiles LLVM IR, OpenCL C and HIP to AMD code objects, and runs them without a GPU.")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Swell;ALL;/" "${PROJECT_BINARY_DIR};Swell;debian-python;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-22, libclc-22, python3-numpy")
include(CPack)
