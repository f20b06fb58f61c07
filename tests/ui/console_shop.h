#pragma once

#include "core/base/clock.h"
#include "core/net/http_server.h"
#include "core/node/workers.h"
#include "core/recording/importer.h"
#include "tests/ui/console_fixture.h"

#include <atomic>
#include <optional>
#include <string>

namespace paydesk::test {

inline QJsonObject intentOfAge(int number, const QString& status, Duration age) {
    const std::int64_t second = toSeconds(systemNow() - age);
    const QJsonObject changes{
        {"status", status}, {"amount_received", status == "succeeded" ? number * 100 : 0}, {"created", qint64{second}}};
    return eventOf(QString("evt_%1").arg(number), "payment_intent." + status, second,
                   paid(number, changes)["data"].toObject()["object"].toObject());
}

/// A database whose messages go to "billing", which answers as it is told to.
struct Shop {
    ScratchDatabase database;
    std::atomic<int> answer = 200;
    std::atomic<int> accepted = 0;
    HttpServer billing{"127.0.0.1", 0, [this](const HttpRequest&, const HttpServer::Respond& respond) {
                           const int status = answer;
                           accepted += status == 200 ? 1 : 0;
                           respond(status == 200 ? HttpResponse{} : errorResponse(status, "<b>no address</b>"));
                       }};
    Settings settings{.database = database.address(), .timezone = "UTC", .sampleInterval = 1s};
    std::optional<Workers> workers;

    explicit Shop(const std::string& consumer = "billing") {
        recordPayments(database, 100, 100);
        settings.consumers = {{.name = consumer,
                               .url = "http://127.0.0.1:" + std::to_string(billing.port()),
                               .key = "key",
                               .types = {"payment.captured"},
                               .attempts = 2,
                               .firstRetry = 50ms}};
        registerConsumers(*database, settings.consumers);
        // The console runs the workers of an SQLite file itself.
        if (settings.database.isShared())
            workers.emplace(settings);
    }

    void sell(int number) {
        importFiles(*database, {writeEvents(database, {intentOfAge(number, "succeeded", 0s)}).toStdString()},
                    {.announce = true});
    }

    /// History that no test has the time to wait for.
    void sample(const std::string& consumer, Instant from, Instant to) {
        database->transaction([&] {
            for (Instant at = from; at < to; at += 5s)
                database->execute(
                    "INSERT INTO lag_samples VALUES (?, 0, ?, 5000000, 10, 5, 8000000, 7, 1000, 2000, 3000)",
                    {consumer, at});
        });
    }
};

} // namespace paydesk::test
