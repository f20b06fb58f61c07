#include "ui/window/pages.h"

#include "core/control/audit.h"
#include "core/recording/detail.h"
#include "core/recording/lists.h"
#include "ui/list/list_page.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {
namespace {

Page* payments(Workspace& workspace) {
    return new ListPage(workspace, {&recordListing(Kind::Payment), "created_at", Words::tr("No payments yet"),
                                    Words::tr("They appear as webhooks arrive or files are imported. "
                                              "Deliveries shows what has come in so far.")});
}

Page* subscriptions(Workspace& workspace) {
    return new ListPage(workspace,
                        {&recordListing(Kind::Subscription), "active_from", Words::tr("No subscriptions yet"),
                         Words::tr("If you sell some, check that the webhook sends their events.")});
}

Page* refunds(Workspace& workspace) {
    return new ListPage(workspace, {&recordListing(Kind::Refund), "refunded_at", Words::tr("No refunds"),
                                    Words::tr("If you expect one, look for its event under Deliveries.")});
}

Page* disputes(Workspace& workspace) {
    return new ListPage(workspace, {&recordListing(Kind::Dispute), "created_at", Words::tr("No disputes"),
                                    Words::tr("If you expect one, look for its event under Deliveries.")});
}

Page* deliveries(Workspace& workspace) {
    return new ListPage(workspace, {&deliveryListing(), "received_at", Words::tr("No deliveries yet"),
                                    Words::tr("Run “paydesk serve” and point a webhook at it, or import a file."),
                                    [](const ListRow& row) { return Subject{DeliveryId{row.cursor.number}}; }});
}

Page* audit(Workspace& workspace) {
    return new ListPage(workspace, {&auditListing(), "at", Words::tr("Nobody has acted yet"),
                                    Words::tr("What operators do is listed here, with who did it and why.")});
}

constexpr std::array pages{
    PageEntry{"payments", "credit-card", payments},
    PageEntry{"subscriptions", "arrow-repeat", subscriptions},
    PageEntry{"refunds", "arrow-counterclockwise", refunds},
    PageEntry{"disputes", "shield-exclamation", disputes, &Pulse::openDisputes, QT_TRANSLATE_NOOP("Words", "%1 open")},
    PageEntry{"deliveries", "inbox", deliveries, &Pulse::failedDeliveries, QT_TRANSLATE_NOOP("Words", "%1 failed")},
    PageEntry{"audit", "journal-check", audit},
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
    return findPage(std::string(nameOf(kind)) + 's').value_or(0);
}

} // namespace paydesk::ui
