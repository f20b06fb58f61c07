// Times the console on the SQLite file that PAYDESK_BENCH_DATABASE names. It should hold 100,000 payments or more.

#include "tests/ui/console_fixture.h"
#include "ui/list/list_table.h"
#include "ui/window/pages.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QFileInfo>
#include <QLineEdit>
#include <QProcess>
#include <QScrollBar>
#include <QTemporaryDir>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <functional>
#include <iomanip>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace paydesk::ui {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int rowsToScroll = 100'000;
constexpr auto patience = 60s;

Milliseconds timeOn(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// The real program, with its log of lists turned on.
class Program {
public:
    Program(const QString& database, const QString& page) {
        QFile config(folder_.filePath("paydesk.toml"));
        config.open(QIODevice::WriteOnly);
        config.write("database = '" + database.toUtf8() + "'\n");
        config.close();
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_LOGGING_RULES", "paydesk.lists.debug=true");
        process_.setProcessEnvironment(environment);
        process_.setReadChannel(QProcess::StandardError);
        process_.start(PAYDESK_BIN_DIR "/paydesk-console", {"--config", config.fileName(), "--page", page});
    }
    ~Program() {
        process_.terminate();
        process_.waitForFinished();
    }
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;

    void waitForRows() {
        QByteArray log;
        while (!log.contains("rows of payments")) {
            if (!process_.waitForReadyRead())
                throw std::runtime_error("the console showed no rows: " + log.toStdString());
            log += process_.readAll();
        }
    }

    /// Of all its threads, the workers included.
    Milliseconds cpuTime() const {
        clockid_t clock{};
        if (clock_getcpuclockid(static_cast<pid_t>(process_.processId()), &clock) != 0)
            throw std::runtime_error("the console has ended");
        return timeOn(clock);
    }

private:
    QTemporaryDir folder_;
    QProcess process_;
};

/// Runs the event loop by turns, and remembers the longest.
class StallWatch {
public:
    struct Stall {
        Milliseconds length{};
        std::string during;
    };

    /// Does `action`, and turns the loop until `isOver`.
    void watch(const std::string& name, const std::function<void()>& action, const std::function<bool()>& isOver) {
        turn(name, action);
        const QDeadlineTimer deadline(patience);
        for (bool over = false; !over;) {
            if (deadline.hasExpired())
                throw std::runtime_error(name + " did not end");
            // One more turn paints what has loaded.
            over = isOver();
            turn(name, [] { QApplication::processEvents(); });
            std::this_thread::sleep_for(1ms);
        }
    }

    const Stall& byClock() const { return byClock_; }
    /// Leaves out the time that a busy machine gave to other programs.
    const Stall& byCpu() const { return byCpu_; }

private:
    void turn(const std::string& name, const std::function<void()>& work) {
        const Milliseconds clock = timeOn(CLOCK_MONOTONIC);
        const Milliseconds cpu = timeOn(CLOCK_THREAD_CPUTIME_ID);
        work();
        keepLonger(byCpu_, {timeOn(CLOCK_THREAD_CPUTIME_ID) - cpu, name});
        keepLonger(byClock_, {timeOn(CLOCK_MONOTONIC) - clock, name});
    }

    static void keepLonger(Stall& longest, const Stall& stall) {
        if (stall.length > longest.length)
            longest = stall;
    }

    Stall byClock_;
    Stall byCpu_;
};

template <class Widget> Widget* visibleIn(const QWidget& window, const QString& name) {
    const auto all = window.findChildren<Widget*>(name);
    const auto found = std::ranges::find_if(all, &QWidget::isVisible);
    return found == all.end() ? nullptr : *found;
}

void visitPages(MainWindow& window, StallWatch& stalls) {
    const auto isLoaded = [&] { return window.isLoaded(); };
    int index = 0;
    for (const PageEntry& page : allPages()) {
        stalls.watch("opening " + std::string(page.name), [&] { window.goToPage(index++); }, isLoaded);
        if (auto* table = visibleIn<ListTable>(window, "table"))
            stalls.watch("a row of " + std::string(page.name), [&] { QTest::keyClick(table, Qt::Key_Down); }, isLoaded);
    }
}

void search(MainWindow& window, StallWatch& stalls) {
    auto* box = visibleIn<QLineEdit>(window, "search");
    for (const QString text : {"pi_", "zoe", "4242 12.50", "nobody@example.org"}) {
        const auto type = [&] {
            box->setFocus();
            box->clear();
            box->insert(text);
        };
        stalls.watch("searching", type, [&] { return visibleIn<QWidget>(window, "searchResults") != nullptr; });
        QTest::keyClick(box, Qt::Key_Escape);
    }
}

void scrollPayments(MainWindow& window, StallWatch& stalls) {
    stalls.watch("returning", [&] { window.goToPage(pageOf(Kind::Payment)); }, [&] { return window.isLoaded(); });
    const auto* table = visibleIn<ListTable>(window, "table");
    const auto& model = *qobject_cast<ListModel*>(table->model());
    QScrollBar& bar = *table->verticalScrollBar();
    for (int scrolled = 0; scrolled < rowsToScroll;) {
        if (model.endsList())
            throw std::runtime_error("the database has too few payments");
        scrolled += bar.maximum() - bar.value();
        stalls.watch("scrolling", [&] { bar.setValue(bar.maximum()); }, [&] { return bar.value() < bar.maximum(); });
    }
}

double residentMegabytes() {
    QFile status("/proc/self/status");
    status.open(QIODevice::ReadOnly);
    return QString(status.readAll()).section("VmRSS:", 1).section("kB", 0, 0).toDouble() * 1024 / 1e6;
}

void timeStart(const QString& database) {
    std::vector<qint64> times;
    for (int round = 0; round < 5; ++round) {
        QElapsedTimer timer;
        timer.start();
        Program program(database, "payments");
        program.waitForRows();
        times.push_back(timer.elapsed());
    }
    std::ranges::sort(times);
    std::cout << "start to first rows: " << times[times.size() / 2] << " ms (median of " << times.size() << "; longest "
              << times.back() << " ms)\n";
}

void timeUse(const QString& database) {
    MainWindow window({.database = DatabaseAddress::parse(database.toStdString())});
    window.goToPage(pageOf(Kind::Payment));
    window.openConfigured();
    window.show();
    // The start has a figure of its own.
    StallWatch().watch("starting", [&] { window.activateWindow(); }, [&] { return window.isLoaded(); });

    StallWatch stalls;
    visitPages(window, stalls);
    search(window, stalls);
    scrollPayments(window, stalls);
    std::cout << "longest GUI stall: " << stalls.byClock().length.count() << " ms (" << stalls.byClock().during
              << "); in CPU time " << stalls.byCpu().length.count() << " ms (" << stalls.byCpu().during << ")\n"
              << "resident after scrolling " << rowsToScroll << " payments: " << residentMegabytes() << " MB\n";
}

void timeIdling(const QString& database, const QString& page) {
    constexpr auto span = 30s;
    const Program program(database, page);
    std::this_thread::sleep_for(10s);
    const Milliseconds before = program.cpuTime();
    std::this_thread::sleep_for(span);
    std::cout << "idle on " << page.toStdString() << ": " << std::setprecision(2)
              << (program.cpuTime() - before) / span * 100 << "% of a core\n";
}

void run() {
    const QFileInfo file(qEnvironmentVariable("PAYDESK_BENCH_DATABASE"));
    if (!file.isFile())
        throw std::runtime_error("PAYDESK_BENCH_DATABASE must name an SQLite file");
    const QString database = file.absoluteFilePath();
    test::isolateConsole();
    std::cout << std::unitbuf << std::fixed << std::setprecision(0);
    timeStart(database);
    timeUse(database);
    waitForLanes(patience);
    timeIdling(database, "payments");
    timeIdling(database, "overview");
}

} // namespace
} // namespace paydesk::ui

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    try {
        paydesk::ui::run();
    } catch (const std::exception& error) {
        std::cerr << "console_benchmark: " << error.what() << '\n';
        return 1;
    }
}
