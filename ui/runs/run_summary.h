#pragma once

#include "core/recovery/run.h"

#include <QTimeZone>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace paydesk::ui {

class Banner;

/// A run's scope, counts and progress, and what it does to money, access and consumers.
class RunSummary : public QWidget {
    Q_OBJECT
public:
    explicit RunSummary(const QTimeZone& zone);

    void present(const Run& run);

private:
    void showCounts(const Run& run);

    QTimeZone zone_;
    QLabel* origin_;
    Banner* limits_;
    QLabel* counts_;
    QProgressBar* progress_;
    QLabel* outlook_;
    QLabel* money_;
    QLabel* access_;
    QLabel* messages_;
};

} // namespace paydesk::ui
