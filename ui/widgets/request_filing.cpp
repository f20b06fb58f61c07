#include "ui/widgets/request_filing.h"

#include "ui/widgets/words.h"

#include <QPointer>

namespace paydesk::ui {

RequestFiling::RequestFiling(Lane& lane) : Banner("requestNews"), lane_(lane) {
    connect(&polling_, &QTimer::timeout, this, &RequestFiling::poll);
}

void RequestFiling::setBusy(bool busy) {
    busy_ = busy;
    emit busyChanged();
}

void RequestFiling::start(const Request& request) {
    setBusy(true);
    present(Tone::Info, tr("Waiting for a worker…"));
    // What was confirmed is filed, even if the dialog is closed first.
    const QPointer self(this);
    const auto onFiled = [self](std::int64_t filed) {
        if (!self)
            return;
        self->filed_ = filed;
        self->patience_.setRemainingTime(4s);
        self->polling_.start(150ms);
    };
    const auto onFailure = [self](const Failure& failure) {
        if (!self)
            return;
        self->present(Tone::Bad, failure.text);
        self->setBusy(false);
    };
    lane_
        .run([request](Connection& database, const Reply&) { return fileRequest(database, request); }, onFiled,
             onFailure)
        .detach();
}

void RequestFiling::poll() {
    if (job_.isRunning())
        return;
    job_ = lane_.read([filed = filed_](Connection& database) { return outcomeOf(database, filed); },
                      [this](const std::optional<RequestOutcome>& outcome) { conclude(outcome); },
                      [this](const Failure& failure) {
                          present(Tone::Warning,
                                  tr("The request is filed, but its outcome is not known. %1").arg(failure.text));
                      });
}

void RequestFiling::conclude(const std::optional<RequestOutcome>& outcome) {
    if (!outcome) {
        if (patience_.hasExpired())
            present(Tone::Warning, tr("No worker has taken this yet. It stays filed, and is carried out as soon "
                                      "as “paydesk serve” runs on this database."));
        return;
    }
    polling_.stop();
    setBusy(false);
    if (!outcome->done) {
        present(Tone::Bad, toQt(outcome->text));
        return;
    }
    hide();
    emit carriedOut(*outcome);
}

} // namespace paydesk::ui
