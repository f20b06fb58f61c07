#pragma once

#include "ui/widgets/page.h"
#include "ui/workspace/lane.h"

#include <QStackedWidget>
#include <QTimer>

namespace paydesk::ui {

class CaseView;
class DeliveryView;
class Placeholder;
class RecordView;
class SagaView;
class Workspace;

/// Loads a subject and shows it in the view that fits.
class DetailPane : public QStackedWidget {
    Q_OBJECT
public:
    explicit DetailPane(Workspace& workspace);

    void present(const Subject& subject);
    void refresh();
    bool isLoaded() const { return shown_ == subject_ || !job_.isRunning(); }
    QSize sizeHint() const override { return {420, 400}; }
    QSize minimumSizeHint() const override { return {380, 300}; }

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    void load();
    void load(DeliveryId delivery);
    /// Builds the view at its first use, since building all four would make every page slow to open.
    template <class View, class Argument> View* need(View*& view, Argument& argument);
    template <class View, class Read> void loadInto(View*& slot, Read read);
    void bringUp(QWidget* view);
    /// Null if the subject does not exist.
    void conclude(QWidget* view);
    void fail(const Failure& failure);

    Workspace& workspace_;
    Subject subject_;
    Subject shown_;
    bool outdated_ = false;
    Placeholder* placeholder_;
    RecordView* record_ = nullptr;
    DeliveryView* delivery_ = nullptr;
    CaseView* case_ = nullptr;
    SagaView* saga_ = nullptr;
    QTimer slow_;
    Job job_;
};

} // namespace paydesk::ui
