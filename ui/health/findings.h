#pragma once

#include "ui/theme/theme.h"
#include "ui/widgets/page.h"

#include <QAbstractButton>
#include <QListWidget>

namespace paydesk::ui {

/// Something that stands well or badly, and where to see more of it.
struct Finding {
    Tone tone = Tone::Neutral;
    QString state; ///< A word or two, for the pill.
    QString title;
    QString text;
    PageLink link;

    bool operator==(const Finding&) const = default;
};

class FindingList : public QListWidget {
    Q_OBJECT
public:
    /// `Choices` look like `Links`, and show the current row while the focus is elsewhere.
    enum class Layout : std::uint8_t { OneLine, Links, Choices };

    FindingList(const QString& name, const QString& purpose, Layout layout);

    /// Keeps the current row and the scroll position.
    void present(std::vector<Finding> findings);
    const std::vector<Finding>& findings() const { return findings_; }

signals:
    void followed(const paydesk::ui::PageLink& link);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void follow(int row);

    std::vector<Finding> findings_;
};

/// A figure on a card that leads to what it counts.
class Figure : public QAbstractButton {
    Q_OBJECT
public:
    Figure(const QString& name, const QString& title);

    void present(const QString& value, const QString& note, Tone tone = Tone::Neutral);
    QSize sizeHint() const override { return {120, 80}; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString title_;
    QString note_;
    Tone tone_ = Tone::Neutral;
};

} // namespace paydesk::ui
