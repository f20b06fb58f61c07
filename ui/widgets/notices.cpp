#include "ui/widgets/notices.h"

#include <QPainter>

namespace paydesk::ui {
namespace {

constexpr int placeholderIconSize = 32;

void offer(QPushButton* button, const NextStep& step) {
    button->setText(step.title);
    button->setVisible(!step.title.isEmpty());
}

/// By value, since taking a step may replace it.
void take(NextStep step) {
    std::exchange(step.take, {})();
}

} // namespace

Banner::Banner(const QString& name) : text_(makeParagraph()), button_(makeButton("nextStep", {})) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    auto* row = makeRow({text_, button_}, padding(space::large, space::small));
    row->setStretch(0, 1);
    setLayout(row);
    connect(button_, &QPushButton::clicked, this, [this] { take(step_); });
    hide();
}

void Banner::present(Tone tone, const QString& text, NextStep step) {
    tone_ = tone;
    step_ = std::move(step);
    text_->setText(text);
    offer(button_, step_);
    show();
    update();
}

void Banner::presentOnce(Tone tone, const QString& text) {
    present(tone, text, {tr("Dismiss"), [this] { hide(); }});
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), colors().wash(tone_));
    painter.fillRect(0, 0, 3, height(), colors().ink(tone_));
}

Placeholder::Placeholder(const QString& name)
    : title_(makeParagraph({}, TextLook::Heading)), text_(makeParagraph({}, TextLook::Muted)),
      button_(makeButton("nextStep", {})) {
    setObjectName(name);
    auto* column =
        makeColumn(this, {space::huge, space::huge + placeholderIconSize, space::huge, space::huge}, space::small);
    column->addStretch(2);
    for (QLabel* label : {title_, text_}) {
        label->setAlignment(Qt::AlignHCenter);
        label->setMaximumWidth(460);
        auto* row = makeRow({nullptr, label, nullptr}, {}, 0);
        row->setStretch(1, 100);
        column->addLayout(row);
    }
    column->addSpacing(space::tiny);
    column->addWidget(button_, 0, Qt::AlignHCenter);
    column->addStretch(3);
    button_->hide();
    setFocusProxy(button_);
    slow_.setSingleShot(true);
    slow_.callOnTimeout(this, [this] { present("hourglass-split", tr("Loading…")); });
    connect(button_, &QPushButton::clicked, this, [this] { take(step_); });
}

void Placeholder::present(const QString& iconName, const QString& title, const QString& text, NextStep step) {
    slow_.stop();
    icon_ = iconName.isEmpty() ? QIcon() : icon(iconName, &Colors::disabled);
    step_ = std::move(step);
    title_->setText(title);
    text_->setText(text);
    offer(button_, step_);
    update();
}

void Placeholder::presentLoading() {
    present({}, {});
    slow_.start(std::chrono::milliseconds(200));
}

void Placeholder::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    icon_.paint(&painter, (width() - placeholderIconSize) / 2, title_->y() - placeholderIconSize - space::medium,
                placeholderIconSize, placeholderIconSize);
}

} // namespace paydesk::ui
