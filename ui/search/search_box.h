#pragma once

#include "ui/health/findings.h"
#include "ui/widgets/record_link.h"
#include "ui/workspace/lane.h"

#include <QLabel>
#include <QLineEdit>
#include <QTimer>

#include <memory>
#include <vector>

namespace paydesk::ui {

class Workspace;

/// Finds anything as it is typed. The hits float over `stage`, while the keyboard stays in the box.
class SearchBox : public QLineEdit {
    Q_OBJECT
public:
    SearchBox(Workspace& workspace, QWidget* stage);

signals:
    void chosen(const paydesk::ui::Subject& subject);
    void linkGiven(const paydesk::ui::RecordLink& link);

protected:
    bool event(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void noteEdit();
    void ask();
    void showHits(std::vector<Finding> hits);
    void showResults(std::vector<Finding> rows, const QString& note);
    std::vector<Finding> nextSteps() const;
    void place();
    void dismiss();
    void takeCurrent();
    void take(const PageLink& link);

    Workspace& workspace_;
    QWidget* stage_;
    QFrame* results_;
    FindingList* hits_;
    QLabel* note_;
    QTimer typing_;
    bool takesFirst_ = false; ///< Enter came before the answer.
    std::unique_ptr<Lane> lane_;
    Job job_;
};

} // namespace paydesk::ui
