#include "tests/bench/bench.h"

#include <QCoreApplication>

int main(int argc, char** argv) {
    using namespace paydesk::test;
    const QCoreApplication application(argc, argv);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const QStringList wanted = QCoreApplication::arguments().mid(1);
    const std::vector<std::pair<QString, void (*)()>> all{
        {"apple", appleNotifications}, {"checkouts", checkouts}, {"delay", relayDelay}, {"drain", drain},
        {"history", longHistory},      {"import", importing},    {"repair", repair},    {"reading", reading},
        {"recording", recordingAtSize}};
    for (const auto& [name, run] : all) {
        if (wanted.empty() || wanted.contains(name))
            run();
    }
}
