#pragma once

#include "core/support/disputes.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"
#include "ui/workspace/lane.h"

#include <QTabWidget>

namespace paydesk::ui {

class BalanceCard;
class FactList;
class LinkTable;
class NotesView;
class RecordTools;
class Workspace;

/// All that bears on a dispute, and what the staff do about it.
class CaseView : public QWidget {
    Q_OBJECT
public:
    explicit CaseView(Workspace& workspace);

    void present(DisputeCase found);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    /// The dispute, or else the payment.
    const Record& record() const { return case_.dispute ? *case_.dispute : case_.payment.record; }
    bool isMine() const;
    QLayout* buildHead();
    void showHead();
    void showFacts();
    void toggleTaken();

    Workspace& workspace_;
    DisputeCase case_;
    QLabel* title_;
    Pill* status_;
    Pill* timeLeft_;
    Pill* holder_;
    IdButton* id_;
    RecordTools* tools_;
    QLabel* subtitle_;
    QLabel* reason_;
    BalanceCard* balance_;
    QPushButton* take_;
    QPushButton* customer_;
    Banner* warnings_;
    Banner* trouble_;
    QTabWidget* tabs_;
    FactList* facts_;
    LinkTable* earlier_;
    NotesView* notes_;
    Job job_;
};

} // namespace paydesk::ui
