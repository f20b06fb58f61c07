add_executable(paydesk-console main.cpp)
paydesk_strict(paydesk-console)
target_link_libraries(paydesk-console PRIVATE paydesk_ui paydesk_config)
install(TARGETS paydesk-console)
