#pragma once

#include "ui/detail/timeline_model.h"
#include "ui/widgets/page.h"

#include <QListView>

#include <set>

namespace paydesk::ui {

/// Draws a timeline. A click or Space unfolds an entry's changes; its link or Enter opens its payload.
class TimelineView : public QListView {
    Q_OBJECT
public:
    explicit TimelineView(const QTimeZone& zone);

    /// Keeps the user's place if these are the same record's entries.
    void present(const RecordDetail& detail, TimelineOrder order, bool sameRecord);

signals:
    void payloadWanted(paydesk::ui::DeliveryId delivery);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void toggle(const QModelIndex& index);
    void openPayload(const QModelIndex& index);

    TimelineModel* model_;
    std::set<std::int64_t> unfolded_;
};

} // namespace paydesk::ui
