#include "ui/window/pages.h"

#include "core/base/overloaded.h"
#include "core/checkout/saga.h"
#include "core/recording/detail.h"
#include "core/recording/lists.h"
#include "ui/audit/audit_page.h"
#include "ui/customers/customers_page.h"
#include "ui/disputes/disputes_page.h"
#include "ui/health/concerns.h"
#include "ui/health/conflicts_page.h"
#include "ui/health/leases_page.h"
#include "ui/health/overview_page.h"
#include "ui/list/list_page.h"
#include "ui/outbox/outbox_page.h"
#include "ui/runs/repairable_page.h"
#include "ui/runs/runs_page.h"
#include "ui/widgets/words.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

Page* payments(Workspace& workspace) {
    return new RepairablePage(workspace,
                              {&recordListing(Kind::Payment), "created_at", Words::tr("No payments yet"),
                               Words::tr("They appear as webhooks arrive or files are imported. "
                                         "Deliveries shows what has come in so far.")},
                              Kind::Payment);
}

Page* subscriptions(Workspace& workspace) {
    return new RepairablePage(workspace,
                              {&recordListing(Kind::Subscription), "active_from", Words::tr("No subscriptions yet"),
                               Words::tr("If you sell some, check that the webhook sends their events.")},
                              Kind::Subscription);
}

Page* refunds(Workspace& workspace) {
    return new RepairablePage(workspace,
                              {&recordListing(Kind::Refund), "refunded_at", Words::tr("No refunds"),
                               Words::tr("If you expect one, look for its event under Deliveries.")},
                              Kind::Refund);
}

Page* checkouts(Workspace& workspace) {
    return new ListPage(
        workspace, {&sagaListing(), "created_at", Words::tr("No checkouts yet"),
                    Words::tr("Checkouts made through Paydesk, and refunds made here, are listed with their steps."),
                    [](const ListRow& row) { return Subject{SagaId{row.cursor.number}}; }});
}

Page* deliveries(Workspace& workspace) {
    return new RepairablePage(workspace,
                              {&deliveryListing(), "received_at", Words::tr("No deliveries yet"),
                               Words::tr("Run “paydesk serve” and point a webhook at it, or import a file."),
                               [](const ListRow& row) { return Subject{DeliveryId{row.cursor.number}}; }},
                              std::nullopt);
}

template <class Made> Page* make(Workspace& workspace) {
    return new Made(workspace);
}

template <auto count> std::int64_t fromPulse(const Workspace& workspace) {
    return workspace.pulse().*count;
}

std::int64_t concerns(const Workspace& workspace) {
    return std::ssize(concernsOf(workspace.health(), workspace.pulse()));
}

std::int64_t troubledConsumers(const Workspace& workspace) {
    return std::ranges::count_if(workspace.health().consumers, needsAttention);
}

std::int64_t exhaustedConflicts(const Workspace& workspace) {
    return workspace.health().exhaustedConflicts;
}

std::int64_t staleLeases(const Workspace& workspace) {
    return workspace.health().status.staleLeases;
}

std::int64_t stuckCheckouts(const Workspace& workspace) {
    return workspace.health().status.checkoutsStuck;
}

constexpr std::array pages{
    PageEntry{"overview", "speedometer2", make<OverviewPage>, concerns, QT_TRANSLATE_NOOP("Words", "%1 to look at")},
    PageEntry{"payments", "credit-card", payments},
    PageEntry{"subscriptions", "arrow-repeat", subscriptions},
    PageEntry{"refunds", "arrow-counterclockwise", refunds},
    PageEntry{"disputes", "shield-exclamation", make<DisputesPage>, fromPulse<&Pulse::openDisputes>,
              QT_TRANSLATE_NOOP("Words", "%1 open")},
    PageEntry{"customers", "people", make<CustomersPage>},
    PageEntry{"deliveries", "inbox", deliveries, fromPulse<&Pulse::failedDeliveries>,
              QT_TRANSLATE_NOOP("Words", "%1 failed")},
    PageEntry{"outbox", "send", make<OutboxPage>, troubledConsumers,
              QT_TRANSLATE_NOOP("Words", "Consumers with late messages: %1")},
    PageEntry{"conflicts", "intersect", make<ConflictsPage>, exhaustedConflicts,
              QT_TRANSLATE_NOOP("Words", "%1 exhausted in the last day")},
    PageEntry{"leases", "key", make<LeasesPage>, staleLeases, QT_TRANSLATE_NOOP("Words", "%1 stale")},
    PageEntry{"runs", "wrench", make<RunsPage>},
    PageEntry{"checkouts", "cart3", checkouts, stuckCheckouts, QT_TRANSLATE_NOOP("Words", "%1 stuck")},
    PageEntry{"audit", "journal-check", make<AuditPage>},
};

} // namespace

std::span<const PageEntry> allPages() {
    return pages;
}

std::optional<int> findPage(std::string_view name) {
    const auto* found = std::ranges::find(pages, name, &PageEntry::name);
    return found == pages.end() ? std::nullopt : std::optional(static_cast<int>(found - pages.begin()));
}

int pageOf(Kind kind) {
    return findPage(std::string(nameOf(kind)) + 's').value_or(*findPage("payments"));
}

int pageOf(const Subject& subject) {
    return std::visit(
        Overloaded{[](std::monostate) { return 0; }, [](const RecordKey& key) { return pageOf(key.kind); },
                   [](const CaseId& id) { return pageOf(id.record.kind); },
                   [](const CustomerId&) { return pageOf(Kind::Customer); },
                   [](DeliveryId) { return *findPage("deliveries"); }, [](RunId) { return *findPage("runs"); },
                   [](SagaId) { return *findPage("checkouts"); }},
        subject);
}

} // namespace paydesk::ui
