#include "ui/detail/detail_pane.h"

#include "ui/detail/delivery_view.h"
#include "ui/detail/record_view.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {

DetailPane::DetailPane(Workspace& workspace)
    : workspace_(workspace), placeholder_(new Placeholder("detailPlaceholder")), record_(new RecordView(workspace)),
      delivery_(new DeliveryView(workspace.zone())) {
    addWidget(placeholder_);
    addWidget(record_);
    addWidget(delivery_);
    // The last subject stays up for an instant, so that walking down a list does not flicker.
    slow_.setSingleShot(true);
    slow_.setInterval(150ms);
    connect(&slow_, &QTimer::timeout, this, [this] {
        placeholder_->presentLoading();
        bringUp(placeholder_);
    });
    connect(record_, &RecordView::linkFollowed, this, &DetailPane::linkFollowed);
    connect(record_, &RecordView::closeWanted, this, &DetailPane::closeWanted);
    connect(record_, &RecordView::recordChanged, &workspace, &Workspace::refreshWanted);
    connect(delivery_, &DeliveryView::linkFollowed, this, &DetailPane::linkFollowed);
    connect(delivery_, &DeliveryView::closeWanted, this, &DetailPane::closeWanted);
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

void DetailPane::load() {
    outdated_ = false;
    if (const auto* key = std::get_if<RecordKey>(&subject_))
        load(*key);
    else if (const auto* delivery = std::get_if<DeliveryId>(&subject_))
        load(*delivery);
}

void DetailPane::load(const RecordKey& key) {
    job_ = workspace_.detailLane().read([key](Connection& database) { return loadDetail(database, key); },
                                        [this](std::optional<RecordDetail> detail) {
                                            if (detail)
                                                record_->present(std::move(*detail));
                                            conclude(detail ? record_ : nullptr);
                                        },
                                        std::bind_front(&DetailPane::fail, this));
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
    const auto done = [this](Loaded loaded) {
        if (loaded.info)
            delivery_->present(*loaded.info);
        if (loaded.payload)
            delivery_->present(std::move(*loaded.payload));
        conclude(loaded.info ? delivery_ : nullptr);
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
