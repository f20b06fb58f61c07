cmake_minimum_required(VERSION 3.25)
project(Paydesk VERSION 0.1.0 LANGUAGES CXX)

option(PAYDESK_WERROR "Treat warnings in the source as errors" OFF)
set(PAYDESK_SANITIZE "" CACHE STRING "What to pass to Clang's -fsanitize")
option(PAYDESK_TESTS "Build the tests and benchmarks" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Sql Network Widgets Svg PrintSupport Test)
find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Libpq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(Rabbitmq REQUIRED IMPORTED_TARGET librabbitmq)
pkg_check_modules(Curl REQUIRED IMPORTED_TARGET libcurl)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(PAYDESK_VERSION="${PROJECT_VERSION}" _FORTIFY_SOURCE=2)
add_compile_options(-fstack-protector-strong)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)

if(PAYDESK_SANITIZE)
    add_compile_options(-fsanitize=${PAYDESK_SANITIZE} -fno-sanitize-recover=undefined -O1 -gline-tables-only
        -U_FORTIFY_SOURCE -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${PAYDESK_SANITIZE})
endif()

# The files below the calling folder that match the patterns.
function(paydesk_sources variable)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(paydesk_strict target)
    # Designated initialisers leave members at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wno-missing-field-initializers
        $<$<BOOL:${PAYDESK_WERROR}>:-Werror>)
endfunction()

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)
if(PAYDESK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
