include(GNUInstallDirs)

install(FILES files/org.paydesk.Console.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES files/org.paydesk.Console.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo)
install(FILES ../resources/ui/paydesk.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
install(FILES files/paydesk.toml alerts.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/paydesk)
install(FILES files/paydesk.service DESTINATION lib/systemd/system)
install(FILES ../README.md debian/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/paydesk)
install(FILES /usr/share/doc/bootstrap-icons/copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/paydesk
    RENAME icons-copyright)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/paydesk)
foreach(program paydesk paydesk-console)
    install(FILES files/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
    add_custom_command(OUTPUT ${program}.1.gz DEPENDS ${program} manpage
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manpage $<TARGET_FILE:${program}> ${program}.1.gz)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()
add_custom_command(OUTPUT changelog.gz DEPENDS debian/changelog
    COMMAND gzip -9n < ${CMAKE_CURRENT_SOURCE_DIR}/debian/changelog > changelog.gz)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/changelog.gz DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/paydesk)
add_custom_target(installable ALL DEPENDS paydesk.1.gz paydesk-console.1.gz changelog.gz)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Paydesk maintainers <maintainers@paydesk.example>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "record of payments from Stripe, the App Store and Google Play")
set(CPACK_PACKAGE_DESCRIPTION "Paydesk keeps a merchant's own record of payments, subscriptions, refunds and
disputes, and stays right however often and in whatever order their events
arrive. It has a service that takes webhooks, a command line, and a desktop
console for support staff, operators and engineers.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is loaded at run time, and so is not found in the programs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "adduser, ca-certificates, fonts-inter, fonts-jetbrains-mono, libqt6sql6-mysql, libqt6sql6-psql, libqt6sql6-sqlite, qt6-qpa-plugins, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "qt6-wayland, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(script postinst prerm postrm)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/${script})
endforeach()
include(CPack)
