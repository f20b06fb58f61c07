#include "tests/bench/bench.h"

#include "core/database/schema.h"
#include "core/demo/fill.h"
#include "core/health/lag.h"

#include <algorithm>
#include <unistd.h>

namespace paydesk::test {

double secondsOf(const std::function<void()>& work) {
    const auto began = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void require(bool condition, const char* what) {
    if (!condition)
        throw std::runtime_error(what);
}

void Timings::add(const std::string& label, const std::function<void()>& work) {
    times_.emplace_back(secondsOf(work) * 1000, label);
}

void Timings::print(std::string_view what) {
    std::ranges::sort(times_);
    fmt::print("{}, {} times: p50 {:.1f} ms, p95 {:.1f} ms, worst {:.1f} ms ({})\n", what, times_.size(),
               percentile(times_, 50).first, percentile(times_, 95).first, times_.back().first, times_.back().second);
    for (const auto& [time, label] : times_) {
        if (time > 100 && qEnvironmentVariableIsSet("PAYDESK_BENCH_VERBOSE"))
            fmt::print("  {:.0f} ms {}\n", time, label);
    }
}

double megabytesOf(qint64 process, const char* name) {
    const QString status = readFile(QString("/proc/%1/status").arg(process));
    return QRegularExpression(QString(name) + R"(:\s*(\d+))").match(status).captured(1).toDouble() / 1024;
}

double idleShareOf(qint64 process) {
    const auto seconds = [&] {
        clockid_t clock{};
        timespec used{};
        require(clock_getcpuclockid(static_cast<pid_t>(process), &clock) == 0 && clock_gettime(clock, &used) == 0,
                "the process has ended");
        return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
    };
    const double before = seconds();
    std::this_thread::sleep_for(10s);
    return (seconds() - before) * 10;
}

std::pair<double, double> measure(const Service& service, const QStringList& arguments) {
    QProcess program;
    program.setStandardOutputFile(QProcess::nullDevice());
    double megabytes = 0;
    const double seconds = secondsOf([&] {
        program.start(Service::program(), QStringList{"--config", service.configFile()} + arguments);
        while (!program.waitForFinished(20))
            megabytes = std::max(megabytes, megabytesOf(program.processId(), "VmHWM"));
    });
    require(program.exitCode() == 0, "a command failed");
    return {seconds, megabytes};
}

std::vector<std::string> stripeTraffic(std::size_t count, std::uint64_t seed) {
    demo::Shop shop(seed, 1'000'000);
    std::multimap<std::size_t, std::string> spread;
    for (std::size_t story = 0; spread.size() < count; ++story) {
        const demo::Story told = shop.tell(systemNow() - 1h, systemNow(), 1s);
        // Far enough apart that one payment's events fall into different batches.
        for (std::size_t index = 0; index < told.happenings.size(); ++index) {
            if (told.happenings[index].provider == Provider::Stripe)
                spread.emplace(story + index * 200, json::serialize(told.happenings[index].payload));
        }
    }
    std::vector<std::string> events;
    for (auto& [place, text] : spread)
        events.push_back(std::move(text));
    return events;
}

double sendAll(std::vector<OutgoingRequest> requests, std::size_t connections) {
    return static_cast<double>(requests.size()) / secondsOf([&] {
               HttpClient client;
               for (std::size_t sent = 0, answered = 0; answered < requests.size();) {
                   for (; sent < std::min(requests.size(), answered + connections); ++sent)
                       client.start(0, std::move(requests[sent]));
                   for (const auto& finished : client.wait(1s)) {
                       require(finished.reply.status == 200, "a request was not answered with 200");
                       ++answered;
                   }
               }
           });
}

const DatabaseAddress& largeShop() {
    static std::optional<ScratchDatabase> scratch;
    static const DatabaseAddress address = [] {
        const std::string kept = qgetenv("PAYDESK_BENCH_DATABASE").toStdString();
        const DatabaseAddress chosen = kept.empty() ? scratch.emplace().address() : DatabaseAddress::parse(kept);
        Connection database(chosen);
        migrate(database);
        if (!database.scalar("SELECT MAX(id) FROM deliveries")) {
            demo::FillResult filled;
            const double seconds = secondsOf([&] {
                filled =
                    demo::fill(database, qEnvironmentVariable("PAYDESK_BENCH_PAYMENTS", "1000000").toLongLong(), 7);
            });
            fmt::print("demo: {} payments, {:.0f} events a second\n", filled.payments,
                       static_cast<double>(filled.deliveries) / seconds);
        }
        return chosen;
    }();
    return address;
}

} // namespace paydesk::test
