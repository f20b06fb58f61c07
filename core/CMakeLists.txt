paydesk_sources(sources *.cpp)
add_library(paydesk_core STATIC ${sources})
paydesk_strict(paydesk_core)
target_link_libraries(paydesk_core
    PUBLIC Qt6::Core Boost::headers spdlog::spdlog
    PRIVATE Qt6::Sql Qt6::Network OpenSSL::SSL SQLite::SQLite3 PkgConfig::Zstd PkgConfig::Libpq PkgConfig::Curl
        PkgConfig::Rabbitmq)
target_precompile_headers(paydesk_core PRIVATE
    <algorithm> <chrono> <condition_variable> <filesystem> <functional> <map> <optional> <string> <thread>
    <unordered_map> <variant> <vector> <QString> <QDateTime> <boost/json/value.hpp> <spdlog/spdlog.h>)

file(GLOB data CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/migrations/* ${PROJECT_SOURCE_DIR}/resources/journal/*)
qt_add_resources(paydesk_core core_data PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${data})
