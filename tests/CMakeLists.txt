add_compile_options(-O0 -U_FORTIFY_SOURCE)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

paydesk_sources(support_sources support/*.cpp)
add_library(paydesk_test_support STATIC ${support_sources})
target_link_libraries(paydesk_test_support PUBLIC paydesk_config Qt6::Test Qt6::Network)
target_compile_definitions(paydesk_test_support PUBLIC
    PAYDESK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PAYDESK_BIN_DIR="${PROJECT_BINARY_DIR}/bin")
target_precompile_headers(paydesk_test_support PRIVATE
    <filesystem> <future> <random> <QProcess> <QTemporaryDir> <QTest> <boost/json.hpp> <fmt/format.h>)

add_library(clone_by_fork OBJECT clone_by_fork.cpp)
if(PAYDESK_SANITIZE STREQUAL thread)
    target_link_libraries(paydesk_test_support INTERFACE $<TARGET_OBJECTS:clone_by_fork>)
    add_dependencies(paydesk_test_support clone_by_fork)
endif()

# Builds one test file. With ON_EVERY_DATABASE it runs once on each of the three.
function(paydesk_test file)
    cmake_parse_arguments(PARSE_ARGV 1 arg ON_EVERY_DATABASE "" LIBRARIES)
    cmake_path(GET file STEM name)
    add_executable(${name} ${file})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE paydesk_test_support ${arg_LIBRARIES})
    if(NOT arg_LIBRARIES)
        target_precompile_headers(${name} REUSE_FROM paydesk_test_support)
    endif()
    add_dependencies(${name} paydesk)
    set(engines sqlite)
    if(arg_ON_EVERY_DATABASE)
        list(APPEND engines postgresql mariadb)
    endif()
    foreach(engine ${engines})
        add_test(NAME ${name}.${engine} COMMAND ${name})
        set_tests_properties(${name}.${engine} PROPERTIES TIMEOUT 300
            ENVIRONMENT "PAYDESK_TEST_ENGINE=${engine};QT_QPA_PLATFORM=offscreen")
    endforeach()
endfunction()

paydesk_sources(tests model/*_test.cpp providers/*_test.cpp net/*_test.cpp app/cli_test.cpp
    app/language_test.cpp app/limits_test.cpp)
foreach(file ${tests})
    paydesk_test(${file})
endforeach()

paydesk_sources(tests database/*_test.cpp recording/*_test.cpp outbox/*_test.cpp recovery/*_test.cpp
    fixtures/*_test.cpp support_desk/*_test.cpp checkout/*_test.cpp app/serve_test.cpp)
foreach(file ${tests})
    paydesk_test(${file} ON_EVERY_DATABASE)
endforeach()

paydesk_test(simulator/simulator_test.cpp ON_EVERY_DATABASE)
target_sources(simulator_test PRIVATE simulator/audit.cpp simulator/faults.cpp simulator/world.cpp)

target_link_libraries(relay_test PRIVATE PkgConfig::Rabbitmq)

add_executable(make_fixture fixtures/make_fixture.cpp)
target_link_libraries(make_fixture PRIVATE paydesk_test_support)
target_precompile_headers(make_fixture REUSE_FROM paydesk_test_support)
add_dependencies(make_fixture paydesk)

paydesk_sources(bench_sources bench/*.cpp)
add_executable(benchmarks ${bench_sources})
target_link_libraries(benchmarks PRIVATE paydesk_test_support)
target_precompile_headers(benchmarks REUSE_FROM paydesk_test_support)

add_library(fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(fuzz_targets PUBLIC paydesk_test_support)
target_precompile_headers(fuzz_targets REUSE_FROM paydesk_test_support)
if(PAYDESK_SANITIZE MATCHES fuzzer)
    add_executable(fuzzer)
    target_link_libraries(fuzzer PRIVATE fuzz_targets)
    target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()

add_subdirectory(ui)
