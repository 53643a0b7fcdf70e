# What "cmake --install" and the .deb hold.
include(GNUInstallDirs)

add_library(cairn_no_jbig OBJECT no_jbig.cpp)
cairn_source_settings(cairn_no_jbig)
if(CAIRN_WITHOUT_JBIG)
  execute_process(COMMAND pkg-config --static --libs-only-l libtiff-4 OUTPUT_VARIABLE tiff_libraries
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(tiff_libraries UNIX_COMMAND "${tiff_libraries}")
  list(REMOVE_ITEM tiff_libraries -ltiff -ljbig)
  foreach(program cairn cairn-gui)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:cairn_no_jbig>)
  endforeach()
  target_link_libraries(cairn_io PRIVATE ${tiff_libraries})
endif()

set(CAIRN_MAINTAINER "The Cairn project <packages@cairn.invalid>" CACHE STRING "The .deb's contact")
set(generated ${CMAKE_CURRENT_BINARY_DIR})
string(TIMESTAMP CAIRN_DAY "%Y-%m-%d" UTC)
string(TIMESTAMP CAIRN_MAIL_DATE "%a, %d %b %Y 00:00:00 +0000" UTC)
configure_file(linux/app.cairn.Cairn.metainfo.xml.in app.cairn.Cairn.metainfo.xml @ONLY)
configure_file(linux/changelog.in changelog @ONLY)

# The copyright file also carries the notices of what is compiled in.
file(READ linux/copyright notices)
file(GLOB compiled_in /usr/share/doc/libcli11-dev/copyright /usr/share/doc/nlohmann-json3-dev/copyright
     /usr/share/doc/libopencv-core-dev/copyright)
if(CAIRN_DECODERS)
  list(APPEND compiled_in ${CAIRN_DECODERS}/licences/libraw.txt ${CAIRN_DECODERS}/licences/libjpeg8.txt)
endif()
foreach(file ${compiled_in})
  file(READ ${file} notice)
  string(REPLACE "\r" "" notice "${notice}")
  string(APPEND notices "\n----------------------------------------\n\n${notice}")
endforeach()
file(WRITE ${generated}/copyright "${notices}")

execute_process(COMMAND gzip -9nkf ${generated}/changelog COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(share ${CMAKE_INSTALL_DATADIR})
if(CAIRN_DECODERS)
  file(GLOB own_libraries ${CAIRN_DECODERS}/lib/libraw_r.so.* ${CAIRN_DECODERS}/lib/libjpeg.so.*)
  install(FILES ${own_libraries} DESTINATION lib/cairn)
  install(CODE [[
    file(GLOB installed "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/cairn/*.so.*.*")
    execute_process(COMMAND strip --strip-unneeded ${installed} COMMAND_ERROR_IS_FATAL ANY)]])
  install(FILES linux/lintian-overrides DESTINATION ${share}/lintian/overrides RENAME cairn)
  set_target_properties(cairn cairn-gui PROPERTIES INSTALL_RPATH $ORIGIN/../lib/cairn)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CAIRN_DECODERS}/lib)
endif()
install(TARGETS cairn cairn-gui)
install(FILES linux/cairn.desktop DESTINATION ${share}/applications)
install(FILES linux/app.cairn.Cairn.xml DESTINATION ${share}/mime/packages)
install(FILES ${generated}/app.cairn.Cairn.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES ${generated}/completion.bash DESTINATION ${share}/bash-completion/completions RENAME cairn)
install(FILES ${generated}/cairn.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/cairn.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME cairn-gui.1.gz)
install(FILES ${generated}/copyright ${generated}/changelog.gz DESTINATION ${share}/doc/cairn)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/cairn.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
file(GLOB icons ${PROJECT_SOURCE_DIR}/resources/icons/cairn-*.png)
foreach(icon ${icons})
  string(REGEX REPLACE ".*-([0-9]+)\\.png" "\\1x\\1" size ${icon})
  install(FILES ${icon} DESTINATION ${share}/icons/hicolor/${size}/apps RENAME cairn.png)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME cairn)
set(CPACK_PACKAGE_CONTACT ${CAIRN_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "image stacker for night skies, photographs and microscopes")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Cairn sorts a folder of photographs, sky frames or microscope images into
stacks, aligns and combines them, and finishes each with a live preview.
It has a window and a command line, and gives the same result on the CPU
and on an NVIDIA GPU, which needs only its driver.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded at run time, so the programs' own libraries do not reveal them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libheif1")
foreach(library libavcodec libavformat libswscale)
  string(REGEX MATCH "^[0-9]+" major ${CAIRN_LOADED_LIBS_${library}_VERSION})
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${library}${major}")
endforeach()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-inter, qt6-wayland")
include(CPack)
