#pragma once

#include "core/listing/listing.h"

#include <QWidget>

#include <variant>

namespace paydesk::ui {

struct DeliveryId {
    std::int64_t number = 0;

    auto operator<=>(const DeliveryId&) const = default;
};

struct RunId {
    std::int64_t number = 0;

    auto operator<=>(const RunId&) const = default;
};

struct CustomerId {
    std::string id;

    auto operator<=>(const CustomerId&) const = default;
};

/// The case of a dispute, or of a payment that has none yet.
struct CaseId {
    RecordKey record;

    auto operator<=>(const CaseId&) const = default;
};

struct SagaId {
    std::int64_t number = 0;

    auto operator<=>(const SagaId&) const = default;
};

/// What is open beside a page's list.
using Subject = std::variant<std::monostate, RecordKey, DeliveryId, RunId, CustomerId, CaseId, SagaId>;

/// Leads to the part of a page that a figure was counted from.
struct PageLink {
    std::string_view page;
    ListQuery query;
    std::string part; ///< A consumer, or one of the page's lists.
    Subject subject;

    bool operator==(const PageLink&) const = default;
};

/// How a record is best opened: a dispute as its case, a customer as their page.
Subject subjectFor(const RecordKey& key);

class Page : public QWidget {
    Q_OBJECT
public:
    /// Called when the page comes into view, and whenever the database may have changed while it is.
    virtual void refresh() = 0;
    virtual void present(const Subject& subject) = 0;
    virtual void narrow(const PageLink& /*link*/) {}
    /// Whether it shows its content or the reason for none, rather than "Loading".
    virtual bool isLoaded() const = 0;

signals:
    /// The user moved within the page. That makes no step in the history.
    void subjectChosen(const paydesk::ui::Subject& subject);
    void linkFollowed(const paydesk::ui::Subject& subject);
    void pageWanted(const paydesk::ui::PageLink& link);
};

} // namespace paydesk::ui
