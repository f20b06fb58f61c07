#pragma once

#include "core/health/consumer_health.h"
#include "core/health/lag.h"
#include "ui/charts/time_chart.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/poll.h"

namespace paydesk::ui {

class Workspace;

/// One consumer's history in four charts that share their time, with the tools to move through it and save it.
class LagCharts : public QWidget {
    Q_OBJECT
public:
    /// `control` stands first among the tools.
    LagCharts(Workspace& workspace, QWidget* control);

    void showConsumer(const std::string& consumer);
    void refresh();
    void setHighlight(std::optional<Span> span);
    bool isLoaded() const { return poll_.hasAnswered(); }

signals:
    void pointChosen(const paydesk::LagPoint& point);

private:
    struct History {
        Span span;
        std::vector<LagPoint> points;
        std::vector<ActionMark> marks;
    };

    void layOut(QWidget* control);
    void load();
    void showHistory();
    void moveTo(Span span);
    void goLive();
    void askWhereToExport(const QString& suffix, QByteArray content);
    QByteArray asPng() const;
    QByteArray asCsv() const;

    Workspace& workspace_;
    std::string consumer_;
    QComboBox* range_;
    QPushButton* live_;
    QLabel* hint_;
    Banner* news_;
    Banner* trouble_;
    QWidget* grid_;
    std::array<TimeChart*, 4> charts_;
    std::optional<Span> held_; ///< Where the user has zoomed or panned to. None while the charts follow the clock.
    History history_;
    Poll poll_;
};

} // namespace paydesk::ui
