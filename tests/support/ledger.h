#pragma once

#include "core/control/requests.h"
#include "core/listing/listing.h"
#include "core/recording/detail.h"
#include "core/recording/recorder.h"
#include "tests/support/scratch_database.h"

#include <QTest>

template <> inline char* QTest::toString(const std::string& text) {
    return QTest::toString(text.c_str());
}

namespace paydesk::test {

Delivery webhookOf(const json::value& payload, Provider provider = Provider::Stripe);
Delivery importOf(const json::value& payload);

inline RecordKey paymentKey(std::string id) {
    return {std::move(id), Provider::Stripe, Kind::Payment};
}

/// Every row of a list as JSON, oldest first.
json::array rowsOf(Connection& database, const Listing& listing, ListQuery query = {.withArchived = true});
/// What `paydesk check` would print; empty if all is well.
std::string problemsIn(Connection& database);

/// Empty if `actual` has all that `expected` has, else the first difference. Arrays must be of one length.
std::string mismatch(const json::value& actual, const json::value& expected, const std::string& path = {});
/// As `mismatch`, with `expected` as JSON text in which ' stands for ".
std::string mismatchWith(const json::value& actual, std::string expected);

/// A scratch database with a recorder.
struct Ledger {
    explicit Ledger(RecorderOptions options = {}, Engine engine = testEngine())
        : database(ScratchDatabase::Schema::Current, engine), recorder(*database, std::move(options)) {}

    Receipt deliver(const json::value& payload, Provider provider = Provider::Stripe);
    Receipt import(const json::value& payload, bool announce = false);

    /// Files it and carries it out.
    RequestOutcome submit(const Request& request);
    /// Null if there is none.
    json::value record(Kind kind, const std::string& id, Provider provider = Provider::Stripe);
    json::value payment(const std::string& id) { return record(Kind::Payment, id); }
    /// The outbox's types in order, joined by spaces.
    std::string messages();
    std::int64_t count(const std::string& from) { return database->scalar("SELECT COUNT(*) FROM " + from).value(); }

    ScratchDatabase database;
    Recorder recorder;
};

} // namespace paydesk::test

#define VERIFY_JSON(actual, expected) QCOMPARE(paydesk::test::mismatchWith(actual, expected), std::string())
