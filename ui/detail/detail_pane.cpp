#include "ui/detail/detail_pane.h"

#include "ui/checkouts/saga_view.h"
#include "ui/detail/delivery_view.h"
#include "ui/detail/record_view.h"
#include "ui/disputes/case_view.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {

DetailPane::DetailPane(Workspace& workspace)
    : workspace_(workspace), placeholder_(new Placeholder("detailPlaceholder")) {
    addWidget(placeholder_);
    // The last subject stays up for an instant, so that walking down a list does not flicker.
    slow_.setSingleShot(true);
    slow_.setInterval(150ms);
    connect(&slow_, &QTimer::timeout, this, [this] {
        placeholder_->presentLoading();
        bringUp(placeholder_);
    });
}

template <class View, class Argument> View* DetailPane::need(View*& view, Argument& argument) {
    if (view == nullptr) {
        view = new View(argument);
        addWidget(view);
        connect(view, &View::linkFollowed, this, &DetailPane::linkFollowed);
        connect(view, &View::closeWanted, this, &DetailPane::closeWanted);
    }
    return view;
}

void DetailPane::present(const Subject& subject) {
    if (subject == subject_)
        return;
    subject_ = subject;
    job_.cancel();
    if (subject == Subject{}) {
        placeholder_->present({}, {});
        bringUp(placeholder_);
        return;
    }
    slow_.start();
    load();
}

void DetailPane::refresh() {
    if (job_.isRunning())
        outdated_ = true;
    else
        load();
}

template <class View, class Read> void DetailPane::loadInto(View*& slot, Read read) {
    const auto done = [this, view = need(slot, workspace_)](auto found) {
        if (found)
            view->present(std::move(*found));
        conclude(found ? view : nullptr);
    };
    job_ = workspace_.detailLane().read(read, done, std::bind_front(&DetailPane::fail, this));
}

void DetailPane::load() {
    outdated_ = false;
    if (const auto* key = std::get_if<RecordKey>(&subject_))
        loadInto(record_, [key = *key](Connection& database) { return RecordView::load(database, key); });
    else if (const auto* id = std::get_if<CaseId>(&subject_))
        loadInto(case_, [key = id->record](Connection& database) { return loadCase(database, key); });
    else if (const auto* saga = std::get_if<SagaId>(&subject_))
        loadInto(saga_, [number = saga->number](Connection& database) { return loadSaga(database, number); });
    else if (const auto* delivery = std::get_if<DeliveryId>(&subject_))
        load(*delivery);
}

void DetailPane::load(DeliveryId delivery) {
    struct Loaded {
        std::optional<DeliveryInfo> info;
        std::optional<Payload> payload;
    };
    // A payload never changes, so a refresh leaves its tree as the user has unfolded it.
    const auto read = [delivery, withPayload = shown_ != subject_](Connection& database) {
        Loaded loaded{findDelivery(database, delivery.number)};
        if (loaded.info && withPayload) {
            const auto text = loadPayload(database, delivery.number);
            loaded.payload = Payload{text, text ? PayloadTree::of(*text) : PayloadTree{}};
        }
        return loaded;
    };
    const auto done = [this, view = need(delivery_, workspace_.zone())](Loaded loaded) {
        if (loaded.info)
            view->present(*loaded.info);
        if (loaded.payload)
            view->present(std::move(*loaded.payload));
        conclude(loaded.info ? view : nullptr);
    };
    job_ = workspace_.detailLane().read(read, done, std::bind_front(&DetailPane::fail, this));
}

void DetailPane::conclude(QWidget* view) {
    if (view == nullptr) {
        placeholder_->present("question-circle", tr("Nothing is recorded under this id"),
                              tr("An event mentions it, but none has described it yet, or it has been pruned."),
                              {tr("Close"), [this] { emit closeWanted(); }});
    }
    bringUp(view != nullptr ? view : placeholder_);
    if (outdated_)
        load();
}

void DetailPane::bringUp(QWidget* view) {
    slow_.stop();
    shown_ = view == placeholder_ ? Subject{} : subject_;
    setCurrentWidget(view);
}

void DetailPane::fail(const Failure& failure) {
    // What is on screen stays useful during an outage, which the window announces.
    if (shown_ == subject_ && failure.trouble == Trouble::Unavailable) {
        slow_.stop();
        return;
    }
    placeholder_->present("exclamation-triangle", tr("This could not be loaded"), failure.text,
                          {tr("Try again"), [this] { refresh(); }});
    bringUp(placeholder_);
}

} // namespace paydesk::ui
