#pragma once

#include "core/control/requests.h"
#include "core/health/consumer_health.h"
#include "core/health/lag.h"
#include "ui/list/list_panel.h"
#include "ui/widgets/controls.h"

namespace paydesk::ui {

/// What one consumer is waiting for, or the messages behind a point of its charts, with the remedies for dead letters.
class MessageList : public QWidget {
    Q_OBJECT
public:
    explicit MessageList(Workspace& workspace);

    /// Another consumer than the last starts with its queue.
    void showConsumer(const ConsumerHealth& consumer);
    void showQueue(const std::optional<std::string>& state = {});
    void showSpike(const LagPoint& point);
    void refresh();
    bool isLoaded() const { return list_ != nullptr && list_->model().isLoaded(); }

signals:
    void subjectChosen(const paydesk::ui::Subject& subject);
    void queueShown();

private:
    void replaceList(const ListSpec& spec, const ListQuery& query);
    void showTools();
    /// Null unless the highlighted row is a dead letter of the queue.
    const ListRow* chosenDeadLetter() const;
    /// For null, every dead letter.
    void askToRemedy(Action action, const ListRow* letter);

    Workspace& workspace_;
    ConsumerHealth consumer_;
    bool showsQueue_ = true;
    QLabel* title_;
    QComboBox* state_;
    QPushButton* back_;
    QPushButton* retry_;
    QPushButton* skip_;
    QPushButton* all_;
    ListPanel* list_ = nullptr;
};

} // namespace paydesk::ui
