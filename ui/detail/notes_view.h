#pragma once

#include "core/support/notes.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <map>
#include <vector>

class QPlainTextEdit;

namespace paydesk::ui {

class FactList;
class Workspace;

/// The staff's notes on a record, newest first, below the field for the next one.
class NotesView : public QWidget {
    Q_OBJECT
public:
    explicit NotesView(Workspace& workspace);

    void present(const RecordKey& record, std::vector<Note> notes);
    /// "Notes (2)"
    QString title() const;

private:
    void add();
    void showState();

    Workspace& workspace_;
    RecordKey record_;
    std::vector<Note> notes_;
    std::map<RecordKey, QString> drafts_; ///< Unsent text stays with the record that it was typed for.
    QPlainTextEdit* draft_;
    QPushButton* add_;
    Banner* trouble_;
    FactList* list_;
    Job job_;
};

} // namespace paydesk::ui
