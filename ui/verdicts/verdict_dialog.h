#pragma once

#include "ui/widgets/dialog.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/page.h"
#include "ui/workspace/workspace.h"

#include <string>
#include <variant>

namespace paydesk::ui {

/// A record, or a customer's id.
using Complaint = std::variant<RecordKey, std::string>;

/// Answers a customer's complaint, with a summary to send them.
class VerdictDialog : public Dialog {
    Q_OBJECT
signals:
    void linkFollowed(const paydesk::ui::Subject& subject);

protected:
    VerdictDialog(Workspace& workspace, Complaint about, const QString& question, int width, QWidget* parent);

    virtual void load() = 0;
    /// `explain` runs on a lane, with the connection, the record or customer, and the zone.
    template <class Explain, class Done> void ask(Explain explain, Done done) {
        job_ = workspace_.detailLane().read(
            [explain, about = about_, zone = workspace_.zone()](Connection& database) {
                return std::visit([&](const auto& each) { return explain(database, each, zone); }, about);
            },
            done, [this](const Failure& failure) { fail(failure); });
    }

    bool isAsking() const { return job_.isRunning(); }
    Workspace& workspace() const { return workspace_; }
    QVBoxLayout& body() const { return *body_; }
    /// Beside "Copy summary".
    void addButton(QWidget* button);
    void conclude(const QString& headline, const std::string& summary);
    void leaveFor(const Subject& subject);

private:
    void fail(const Failure& failure);

    Workspace& workspace_;
    Complaint about_;
    QLabel* headline_;
    Banner* trouble_;
    QWidget* content_;
    QVBoxLayout* body_;
    QLabel* summary_;
    QPushButton* copy_;
    QHBoxLayout* buttons_;
    Job job_;
};

} // namespace paydesk::ui
