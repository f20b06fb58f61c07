#pragma once

#include <QByteArray>
#include <QString>

namespace paydesk::ui {

/// A4 pages, each with `title` and its number at the foot. It runs on any thread, and loads nothing that the HTML
/// refers to.
QByteArray renderPdf(const QString& html, const QString& title);

} // namespace paydesk::ui
