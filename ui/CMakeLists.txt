find_package(Qt6 REQUIRED COMPONENTS DBus)
find_package(Qt6Keychain REQUIRED)
find_package(QCustomPlotQt6 REQUIRED)
find_path(BOOTSTRAP_ICONS inbox.svg PATHS /usr/share/bootstrap-icons/svg REQUIRED)

paydesk_sources(sources *.cpp *.h)
add_library(paydesk_ui STATIC ${sources})
set_target_properties(paydesk_ui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
paydesk_strict(paydesk_ui)
# Widgets spend their time inside Qt, and compile much sooner this way.
target_compile_options(paydesk_ui PRIVATE -O1)
target_link_libraries(paydesk_ui PUBLIC paydesk_core Qt6::Widgets PRIVATE Qt6::Svg qt6keychain
    QCustomPlotQt6::QCustomPlotQt6)
target_precompile_headers(paydesk_ui PRIVATE
    <algorithm> <filesystem> <functional> <map> <span> <variant> <QApplication> <QBoxLayout> <QComboBox> <QDialog>
    <QLabel> <QLineEdit> <QPainter> <QPushButton> <QSettings> <QStyledItemDelegate> <QTimeZone> <QTimer> <QToolButton>
    <QTreeView> <QKeyEvent>)

set(icons
    archive arrow-counterclockwise arrow-left arrow-repeat arrow-right bookmark box-arrow-up box-arrow-up-right cart3
    check-circle circle-half clipboard credit-card database download exclamation-triangle file-earmark-text funnel
    hdd-network hourglass-split inbox intersect journal-check key layout-three-columns link-45deg people plus-lg
    question-circle search send shield-exclamation shop speedometer2 upload wrench x-lg)
list(TRANSFORM icons REPLACE "(.+)" "${BOOTSTRAP_ICONS}/\\1.svg")
qt_add_resources(paydesk_ui icons PREFIX /icons BASE ${BOOTSTRAP_ICONS} FILES ${icons})

file(GLOB looks CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/ui/*)
qt_add_resources(paydesk_ui looks PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${looks})
