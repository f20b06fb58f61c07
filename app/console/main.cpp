#include "app/config/config.h"
#include "app/config/language.h"
#include "core/base/errors.h"
#include "ui/theme/theme.h"
#include "ui/widgets/words.h"
#include "ui/window/main_window.h"
#include "ui/window/pages.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QMessageBox>
#include <QSettings>
#include <QSocketNotifier>
#include <QTemporaryDir>
#include <spdlog/spdlog.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <optional>
#include <sys/signalfd.h>
#include <unistd.h>
#include <utility>

namespace paydesk::ui {
namespace {

constexpr int exitFailed = 1;
constexpr int exitUsage = 2;

struct Options {
    std::optional<std::filesystem::path> config;
    bool demo = false;
    std::optional<int> page;
    std::optional<Theme> theme;
    QString screenshot;
    std::chrono::seconds delay{};
    std::optional<RecordLink> link;
};

void complain(const QString& text) {
    std::cerr << "paydesk-console: " << text.toStdString() << '\n';
}

void require(bool condition, const QString& complaint) {
    if (!condition)
        throw UsageError(complaint.toStdString());
}

QString pageNames() {
    QStringList all;
    for (const PageEntry& page : allPages())
        all << toQt(page.name);
    return all.join(", ");
}

Options readOptions(const QStringList& arguments) {
    QCommandLineParser parser;
    parser.setApplicationDescription(Words::tr(
        "Shows what Paydesk has recorded, and why. Without options it opens the connection used last,\nor else the configured database."));
    parser.addOptions({
        {"config", Words::tr("Read this file, not the one in PAYDESK_CONFIG or the default one."), "FILE"},
        {"demo", Words::tr("Open a made-up shop in a temporary database.")},
        {"page", Words::tr("Start on one of: %1.").arg(pageNames()), "NAME"},
        {"theme", Words::tr("Use the light or the dark theme."), "light|dark"},
        {"screenshot", Words::tr("Save the loaded page as a picture and exit."), "FILE.png"},
        {"after", Words::tr("Let this much time pass before the screenshot."), "SECONDS"},
        {{"h", "help"}, Words::tr("Show this help.")},
        {"version", Words::tr("Show the version.")},
    });
    parser.addPositionalArgument("link", Words::tr("Open this record or customer."), "[paydesk://PROVIDER/ID]");
    if (!parser.parse(arguments))
        throw UsageError(Words::tr("%1 See --help.").arg(parser.errorText()).toStdString());
    if (parser.isSet("help"))
        parser.showHelp();
    if (parser.isSet("version"))
        parser.showVersion();

    Options options{.demo = parser.isSet("demo"), .screenshot = parser.value("screenshot")};
    if (parser.isSet("config"))
        options.config = parser.value("config").toStdString();
    if (parser.isSet("page")) {
        options.page = findPage(parser.value("page").toStdString());
        require(options.page.has_value(), Words::tr("--page takes one of: %1").arg(pageNames()));
    }
    if (parser.isSet("theme")) {
        require(isOneOf(parser.value("theme"), "light", "dark"), Words::tr("--theme takes light or dark"));
        options.theme = parser.value("theme") == "dark" ? Theme::Dark : Theme::Light;
    }
    if (parser.isSet("after")) {
        options.delay = std::chrono::seconds(parser.value("after").toUShort());
        require(options.delay > 0s && !options.screenshot.isEmpty(),
                Words::tr("--after takes a number of seconds, and goes with --screenshot"));
    }
    if (const QStringList links = parser.positionalArguments(); !links.isEmpty()) {
        options.link = RecordLink::parse(links.front());
        require(links.size() == 1 && options.link, Words::tr("give one link, such as paydesk://stripe/pi_123"));
    }
    return options;
}

/// Turns SIGINT and SIGTERM into something to read, so that the workers stop and the demo's database is removed.
/// Must run before any thread starts.
int divertStopSignals() {
    sigset_t stops{};
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, nullptr);
    return signalfd(-1, &stops, SFD_CLOEXEC);
}

bool hasDisplay() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

/// Qt's offscreen platform warns about size hints at every start, which means nothing to the user.
void printUnlessNoise(QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& text) {
    if (!text.contains("propagateSizeHints"))
        std::cerr << text.toStdString() << '\n';
}

void saveOnceLoaded(MainWindow& window, const QString& file) {
    auto* timer = new QTimer(&window);
    timer->callOnTimeout(&window, [&window, timer, file, wasLoaded = false]() mutable {
        // One more turn after loading lets the layouts settle.
        if (!std::exchange(wasLoaded, window.isLoaded()))
            return;
        timer->stop();
        const bool saved = window.grab().save(file, "PNG");
        const auto failure = window.failure();
        if (!saved)
            complain(Words::tr("%1 cannot be written").arg(file));
        if (failure)
            complain(failure->text);
        QApplication::exit(saved && !failure ? 0 : exitFailed);
    });
    timer->start(50ms);
}

int showWindow(const Options& options, const Settings& settings, int stopSignals) {
    // A screenshot neither depends on what the user's console remembers, nor changes it.
    std::optional<QTemporaryDir> blankSettings;
    if (!options.screenshot.isEmpty())
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, blankSettings.emplace().path());
    applyTheme(options.theme.value_or(preferredTheme()));

    MainWindow window(settings);
    // A page chooses what to show as it opens, so a late screenshot opens it late.
    if (options.page && options.delay == 0s)
        window.goToPage(*options.page);
    if (options.link)
        window.follow(*options.link);
    const bool namesConfig = options.config || !qEnvironmentVariableIsEmpty("PAYDESK_CONFIG");
    // What the workers do is on screen, and the demo's troubles are made up.
    spdlog::set_level(options.demo ? spdlog::level::off : spdlog::level::warn);
    if (options.demo)
        window.openDemo();
    else if (const auto profile = lastProfile(); profile && !namesConfig)
        window.openProfile(*profile);
    else
        window.openConfigured();
    window.show();

    if (!options.screenshot.isEmpty())
        QTimer::singleShot(options.delay, Qt::PreciseTimer, &window, [&] {
            if (options.page && options.delay > 0s)
                window.goToPage(*options.page);
            saveOnceLoaded(window, options.screenshot);
        });
    QSocketNotifier stop(stopSignals, QSocketNotifier::Read);
    QObject::connect(&stop, &QSocketNotifier::activated, &window, [&] {
        stop.setEnabled(false);
        window.close();
        QApplication::exit(options.screenshot.isEmpty() ? 0 : exitFailed);
    });
    return QApplication::exec();
}

/// Started from a desktop menu, the console has no terminal to complain on.
void complainInWindow(const QString& text, int stopSignals) {
    QMessageBox box(QMessageBox::Critical, Words::tr("Paydesk cannot start"), text);
    box.setTextFormat(Qt::PlainText);
    box.show();
    const QSocketNotifier stop(stopSignals, QSocketNotifier::Read);
    QObject::connect(&stop, &QSocketNotifier::activated, &box, &QWidget::close);
    QApplication::exec();
}

int run(int argc, char** argv) {
    const int stopSignals = divertStopSignals();
    qInstallMessageHandler(printUnlessNoise);
    const bool headless = !hasDisplay();
    if (headless)
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    installTranslation(preferredLanguage());
    QApplication::setOrganizationName("paydesk");
    QApplication::setApplicationName("paydesk-console");
    QApplication::setApplicationVersion(PAYDESK_VERSION);
    QGuiApplication::setDesktopFileName("org.paydesk.Console");

    int status = exitUsage;
    try {
        const Options options = readOptions(QApplication::arguments());
        require(!headless || !options.screenshot.isEmpty(), Words::tr("there is no display; --screenshot needs none"));
        status = showWindow(options, loadSettings(options.config, Secrets::OnlyForOwnDatabase), stopSignals);
    } catch (const UsageError& error) {
        complain(toQt(error.what()));
        if (argc == 1 && isatty(STDERR_FILENO) == 0 && QApplication::platformName() != "offscreen")
            complainInWindow(toQt(error.what()), stopSignals);
    }
    // A connection that hangs must not keep the process alive.
    if (!waitForLanes(10s))
        std::_Exit(status);
    return status;
}

} // namespace
} // namespace paydesk::ui

int main(int argc, char** argv) {
    try {
        return paydesk::ui::run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "paydesk-console: " << error.what() << '\n';
        return paydesk::ui::exitFailed;
    }
}
