#include "ui/detail/detail_page.h"

#include "ui/detail/detail_pane.h"

#include <QShortcut>

namespace paydesk::ui {

DetailPage::DetailPage(Workspace& workspace) : workspace_(workspace), detail_(new DetailPane(workspace)) {
    connect(detail_, &DetailPane::linkFollowed, this, &DetailPage::followFromDetail);
    connect(detail_, &DetailPane::closeWanted, this, &DetailPage::closeDetail);
    new QShortcut(QKeySequence::Cancel, this, this, &DetailPage::closeDetail);
}

void DetailPage::closeDetail() {
    choose({});
    setFocus();
}

QSplitter* DetailPage::besideDetail(QWidget* content) {
    auto* splitter = new QSplitter;
    splitter->setHandleWidth(1);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(content);
    splitter->addWidget(detail_);
    splitter->setStretchFactor(0, 1);
    detail_->hide();
    return splitter;
}

void DetailPage::refresh() {
    detail_->refresh();
}

void DetailPage::present(const Subject& subject) {
    detail_->present(subject);
    detail_->setVisible(subject != Subject{});
}

bool DetailPage::isLoaded() const {
    return detail_->isLoaded();
}

void DetailPage::choose(const Subject& subject) {
    present(subject);
    emit subjectChosen(subject);
}

} // namespace paydesk::ui
