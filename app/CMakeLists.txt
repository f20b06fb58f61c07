find_package(tomlplusplus REQUIRED)

paydesk_sources(config_sources config/*.cpp)
add_library(paydesk_config STATIC ${config_sources})
paydesk_strict(paydesk_config)
target_link_libraries(paydesk_config PUBLIC paydesk_core PRIVATE tomlplusplus::tomlplusplus Qt6::Network)

paydesk_sources(service_sources cli/*.cpp http/*.cpp)
add_executable(paydesk ${service_sources})
paydesk_strict(paydesk)
target_link_libraries(paydesk PRIVATE paydesk_config)
target_precompile_headers(paydesk PRIVATE <filesystem> <QCommandLineParser> <QTimeZone> <boost/json/value.hpp> <spdlog/spdlog.h>)
install(TARGETS paydesk)

add_subdirectory(console)
