#include "ui/window/desk.h"

#include "ui/search/search_box.h"
#include "ui/welcome/welcome_page.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/words.h"
#include "ui/window/pages.h"
#include "ui/window/top_bar.h"
#include "ui/workspace/workspace.h"

#include <QApplication>

namespace paydesk::ui {

Desk::Desk(Workspace& workspace, int page)
    : workspace_(workspace), topBar_(new TopBar(workspace)), outage_(new Banner("outage")),
      linkNews_(new Banner("linkNews")), stack_(new QStackedWidget), opening_(new Placeholder("opening")),
      welcome_(new WelcomePage(workspace)), history_{{page}} {
    stack_->addWidget(opening_);
    stack_->addWidget(welcome_);
    auto* column = makeColumn(this);
    column->addWidget(topBar_);
    column->addWidget(outage_);
    column->addWidget(linkNews_);
    column->addWidget(stack_, 1);

    auto* search = new SearchBox(workspace, this);
    topBar_->addSearch(search);
    connect(search, &SearchBox::chosen, this, &Desk::open);
    connect(search, &SearchBox::linkGiven, this, &Desk::follow);
    connect(topBar_, &TopBar::stepWanted, this, &Desk::step);
    connect(welcome_, &WelcomePage::demoWanted, this, &Desk::demoWanted);
    connect(welcome_, &WelcomePage::importWanted, this, &Desk::importWanted);
    connect(welcome_, &WelcomePage::connectionsWanted, this, &Desk::connectionsWanted);
    connect(&workspace, &Workspace::changed, this, &Desk::showWorkspace);
    connect(&workspace, &Workspace::refreshWanted, this, [this] {
        if (Page* shown = visiblePage(); shown != nullptr && !window()->isMinimized())
            shown->refresh();
    });

    const bool isDemo = workspace.target().origin == Origin::Demo;
    opening_->present("hourglass-split",
                      isDemo ? tr("Setting up the demo shop…") : tr("Opening %1…").arg(workspace.target().name));
    topBar_->showPlace({}, false, false);
}

void Desk::goToPage(int page) {
    if (page == currentPage())
        return;
    // A page is found as it was left.
    const auto last =
        std::find_if(history_.rbegin(), history_.rend(), [&](const Place& at) { return at.page == page; });
    go(last == history_.rend() ? Place{page} : Place{*last});
}

void Desk::follow(const RecordLink& link) {
    link_ = link;
    resolveLink();
}

bool Desk::isLoaded() const {
    if (!workspace_.isOpen())
        return workspace_.failure().has_value();
    return !link_ && workspace_.isHealthKnown() && (visiblePage() == nullptr || visiblePage()->isLoaded());
}

void Desk::go(const Place& place) {
    if (place == history_.at(now_))
        return;
    history_.resize(++now_);
    history_.push_back(place);
    showPlace();
}

void Desk::open(const Subject& subject) {
    linkNews_->hide();
    go({pageOf(subject), subject});
    if (Page* shown = visiblePage())
        shown->setFocus();
}

void Desk::step(int steps) {
    now_ = static_cast<std::size_t>(
        std::clamp(static_cast<std::ptrdiff_t>(now_) + steps, std::ptrdiff_t{0}, std::ssize(history_) - 1));
    showPlace();
}

bool Desk::isWelcoming() const {
    // A first load starts from an empty database.
    return !workspace_.pulse().lastDeliveryAt && currentPage() != findPage("runs");
}

void Desk::showPlace() {
    const Place place = history_.at(now_);
    emit pageChanged(place.page);
    if (!workspace_.isOpen())
        return;
    topBar_->showPlace(titleOf(allPages()[static_cast<std::size_t>(place.page)].name), now_ > 0,
                       now_ + 1 < history_.size());
    if (isWelcoming()) {
        stack_->setCurrentWidget(welcome_);
        return;
    }
    const bool isNew = !pages_.contains(place.page);
    Page* page = pageAt(place.page);
    page->present(place.subject);
    if (page != visiblePage()) {
        // Someone who walks through the sidebar with the arrow keys keeps the focus there.
        const QWidget* focused = QApplication::focusWidget();
        const bool takesFocus = visiblePage() == nullptr || focused == nullptr || focused->objectName() != "pages";
        stack_->setCurrentWidget(page);
        if (takesFocus)
            page->setFocus();
        if (!isNew)
            page->refresh();
    }
}

Page* Desk::pageAt(int index) {
    Page*& page = pages_[index];
    if (page != nullptr)
        return page;
    const PageEntry& entry = allPages()[static_cast<std::size_t>(index)];
    page = entry.create(workspace_);
    page->setObjectName(toQt(entry.name));
    stack_->addWidget(page);
    connect(page, &Page::subjectChosen, this, [this](const Subject& subject) { history_.at(now_).subject = subject; });
    connect(page, &Page::linkFollowed, this, [this, index](const Subject& subject) {
        // All else fits beside any page's list.
        const bool needsOwnPage = std::holds_alternative<CustomerId>(subject) || std::holds_alternative<RunId>(subject);
        go({needsOwnPage ? pageOf(subject) : index, subject});
    });
    connect(page, &Page::pageWanted, this, [this](const PageLink& link) {
        const int wanted = findPage(link.page).value();
        pageAt(wanted)->narrow(link);
        go({wanted, link.subject});
    });
    return page;
}

void Desk::showWorkspace() {
    if (const auto& failure = workspace_.failure()) {
        showFailure(*failure);
        return;
    }
    outage_->hide();
    if (isWelcoming() && stack_->currentWidget() != welcome_) {
        showPlace();
        welcome_->setFocus();
    } else if (!isWelcoming() && visiblePage() == nullptr) {
        showPlace();
    }
    resolveLink();
}

void Desk::showFailure(const Failure& failure) {
    const Target& target = workspace_.target();
    NextStep next{tr("Try again"), [this] { workspace_.retry(); }};
    const bool needsSignIn = failure.trouble == Trouble::Denied && target.settings.database.isShared();
    if (needsSignIn)
        next = {tr("Sign in…"), [this] { emit passwordWanted(); }};
    else if (!workspace_.isOpen() && workspace_.isRetrying())
        next = {tr("Connections…"), [this] { emit connectionsWanted(); }};

    const QString outlook = workspace_.isRetrying() ? tr("Paydesk keeps trying.") : QString();
    if (workspace_.isOpen()) {
        outage_->present(Tone::Bad,
                         tr("%1 cannot be read, so what you see may be out of date. %2\n%3")
                             .arg(target.name, outlook, failure.text.simplified()),
                         next);
        return;
    }
    QString title = tr("%1 cannot be opened").arg(target.name);
    if (needsSignIn)
        title = (target.settings.database.password.empty() ? tr("Sign in to open %1") : tr("%1 refused this sign-in"))
                    .arg(target.name);
    // Each further try fails anew, and must not pull the focus back.
    const bool isNews = title != opening_->title();
    opening_->present("exclamation-triangle", title, joined({failure.text.simplified(), outlook}, "\n"), next);
    if (isNews)
        opening_->setFocus();
}

void Desk::resolveLink() {
    if (!link_ || !workspace_.isOpen() || linkJob_.isRunning())
        return;
    const RecordLink link = *link_;
    linkJob_ = workspace_.detailLane().read(
        [link](Connection& database) { return link.resolve(database); },
        [this, link](const Subject& found) {
            link_.reset();
            if (found == Subject{})
                linkNews_->presentOnce(
                    Tone::Warning,
                    tr("This database has no %1 record with the id %2.").arg(titleOf(link.provider), toQt(link.id)));
            else
                open(found);
        },
        [this](const Failure& failure) {
            link_.reset();
            linkNews_->presentOnce(Tone::Bad, tr("The link could not be followed. %1").arg(failure.text));
        });
}

} // namespace paydesk::ui
