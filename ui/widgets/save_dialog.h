#pragma once

#include <QWidget>

#include <functional>

namespace paydesk::ui {

/// Suggests STEM-DATE.SUFFIX, and returns at once.
void askWhereToSave(QWidget* parent, const QString& title, const QString& stem, const QString& suffix,
                    const std::function<void(const QString& path)>& save);

} // namespace paydesk::ui
