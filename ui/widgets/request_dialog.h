#pragma once

#include "ui/widgets/dialog.h"
#include "ui/widgets/request_filing.h"

#include <QLineEdit>

namespace paydesk::ui {

/// A request without its reason, and the words that put it to the operator.
struct Proposal {
    Request request;
    QString question;
    QString subject; ///< The id or name of what is acted on.
    QString effect;
    QString verb;
};

/// Asks for a reason, files the request, and is accepted once a worker has carried it out.
class RequestDialog : public Dialog {
    Q_OBJECT
public:
    RequestDialog(Lane& lane, const Proposal& proposal, QWidget* parent);

    /// Holds the request back until `answer` has been typed.
    void demand(const QString& question, const QString& answer);
    /// A field that must be filled in, and becomes the request's `details`.
    void askForDetails(const QString& purpose);
    /// A box to tick, which files `request` in place of the proposed one.
    void offerInstead(const QString& text, const Request& request);

private:
    void file();
    void showState();

    Request request_;
    QString demanded_;
    QLineEdit* reason_;
    QLineEdit* answer_ = nullptr;
    QLineEdit* details_ = nullptr;
    QWidget* fields_;
    RequestFiling* filing_;
    QPushButton* confirm_;
    QPushButton* cancel_;
};

} // namespace paydesk::ui
