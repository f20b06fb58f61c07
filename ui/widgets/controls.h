#pragma once

#include "ui/theme/theme.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>

namespace paydesk::ui {

enum class TextLook : std::uint8_t { Body, Muted, Caption, Strong, Heading, Title };
enum class ButtonLook : std::uint8_t { Normal, Primary, Quiet, Small };

/// Every label is made here, so that none ever reads its text as HTML.
QLabel* makeLabel(const QString& text = {}, TextLook look = TextLook::Body);
/// A label that wraps and can be selected. However long its words are, it never widens the window.
QLabel* makeParagraph(const QString& text = {}, TextLook look = TextLook::Body);
QPushButton* makeButton(const QString& name, const QString& text, ButtonLook look = ButtonLook::Normal);
QToolButton* makeIconButton(const QString& name, const QString& iconName, const QString& purpose);
QComboBox* makeChoice(const QString& name, const QString& purpose);
QLineEdit* makeField(const QString& name, const QString& purpose);
QWidget* makeRule();
/// Scrolls up and down only.
QWidget* makeScrolled(QWidget* content);

/// A null widget stands for stretch.
QHBoxLayout* makeRow(std::initializer_list<QWidget*> widgets, QMargins margins = {}, int spacing = space::small);
QVBoxLayout* makeColumn(QWidget* owner, QMargins margins = {}, int spacing = 0);
/// For a dialog of fixed width, whose height follows its content.
QVBoxLayout* makeDialogColumn(QWidget* dialog, int width);
constexpr QMargins padding(int sides, int ends) {
    return {sides, ends, sides, ends};
}

/// Sets a property that the style sheet selects by.
void setStyleFlag(QWidget* widget, const char* flag, bool on);

/// Puts text on the clipboard and says so beside the pointer.
void copyText(const QString& text, QWidget* origin);

QSize pillSize(const QString& text);
/// Draws at the left of `area`, centred in its height.
void paintPill(QPainter& painter, const QRect& area, const QString& text, Tone tone);

class Pill : public QWidget {
    Q_OBJECT
public:
    Pill();

    /// An empty text hides the pill.
    void present(const QString& text, Tone tone);
    const QString& text() const { return text_; }
    QSize sizeHint() const override { return pillSize(text_); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString text_;
    Tone tone_ = Tone::Neutral;
};

/// An id in monospace that a click copies.
class IdButton : public QAbstractButton {
    Q_OBJECT
public:
    explicit IdButton(const QString& id = {});

    void setId(const QString& id);
    const QString& id() const { return id_; }
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString id_;
};

} // namespace paydesk::ui
