#include "core/checkout/saga.h"
#include "core/recording/lists.h"
#include "core/support/customers.h"
#include "tests/support/ledger.h"
#include "tests/support/stripe_events.h"

using namespace paydesk;
using namespace paydesk::test;

namespace {

void recordPayments(Ledger& ledger, int first, int count) {
    std::vector<Delivery> batch;
    for (int number = first; number < first + count; ++number)
        batch.push_back(
            webhookOf(eventOf("payment_intent.succeeded", number,
                              intent("pi_" + std::to_string(number), "succeeded", {{"created", start() + number}}))));
    ledger.recorder.record(batch);
}

/// By MariaDB's own count, in any table or index.
int rowsReadBy(Ledger& ledger, const std::function<void()>& work) {
    const auto count = [&] {
        int rows = 0;
        ledger.database->select(
            "SHOW SESSION STATUS WHERE variable_name IN ('Handler_read_next', 'Handler_read_prev', 'Handler_read_rnd_next')",
            {}, [&](const SqlRow& row) { rows += std::stoi(row.text(1)); });
        return rows;
    };
    const int before = count();
    work();
    return count() - before;
}

} // namespace

/// MariaDB's planner, left alone, makes work grow with the table.
class PlansTest : public QObject {
    Q_OBJECT

private slots:
    void everyIndexThatAListNamesExists() {
        Ledger ledger;
        for (const Listing* listing :
             {&recordListing(Kind::Payment), &unownedListing(Kind::Payment), &deliveryListing(), &sagaListing()}) {
            const SortBy other = listing->hasAmounts() ? SortBy::Amount : SortBy::Time;
            for (const ListQuery& query :
                 {ListQuery{}, ListQuery{.status = std::string(listing->statuses.front())}, ListQuery{.sortBy = other}})
                QVERIFY(fetchPage(*ledger.database, *listing, query, {}, 10).empty());
        }
    }

    void staleStatisticsDoNotMakeABatchReadEveryRecord() {
        if (testEngine() != Engine::Mysql)
            QSKIP("it counts with MariaDB's counters");
        Ledger ledger;
        ledger.database->execute("ALTER TABLE records STATS_AUTO_RECALC = 0");
        recordPayments(ledger, 0, 3000);
        ledger.database->execute(
            "UPDATE mysql.innodb_index_stats SET stat_value = 1 WHERE database_name = DATABASE() AND stat_name LIKE 'n_diff%'");
        ledger.database->execute(
            "UPDATE mysql.innodb_table_stats SET n_rows = 3000 WHERE database_name = DATABASE() AND table_name = 'records'");
        ledger.database->execute("FLUSH TABLES records");
        QCOMPARE_LT(rowsReadBy(ledger, [&] { recordPayments(ledger, 3000, 250); }), 1000);
    }

    void aLatePageDoesNotReadTheEarlierOnes() {
        if (testEngine() != Engine::Mysql)
            QSKIP("it counts with MariaDB's counters");
        Ledger ledger;
        recordPayments(ledger, 0, 6000);
        ledger.database->execute("ANALYZE TABLE records");
        const Listing& payments = recordListing(Kind::Payment);
        for (const ListQuery& query : {ListQuery{}, ListQuery{.status = "captured"}}) {
            const Cursor late = fetchPage(*ledger.database, payments, query, {}, 1000).back().cursor;
            QCOMPARE_LT(rowsReadBy(ledger, [&] { fetchPage(*ledger.database, payments, query, late, 10); }), 100);
        }
    }
};

QTEST_GUILESS_MAIN(PlansTest)
#include "plans_test.moc"
