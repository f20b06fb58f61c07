#include "tests/ui/console_steps.h"

#include "ui/health/findings.h"
#include "ui/widgets/request_dialog.h"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QTreeView>

#include <algorithm>

namespace paydesk::test {

using namespace ui;

QStringList column(Console& console, const QString& title, const QString& table) {
    const QAbstractItemModel* model = console.get<QTreeView>(table).model();
    QStringList cells;
    for (int section = 0; section < model->columnCount(); ++section) {
        for (int row = 0; model->headerData(section, Qt::Horizontal) == title && row < model->rowCount(); ++row)
            cells << model->index(row, section).data().toString();
    }
    return cells;
}

QString textOfRows(Console& console, const QString& view) {
    const QAbstractItemModel* model = console.get<QAbstractItemView>(view).model();
    QStringList rows;
    for (int row = 0; row < model->rowCount(); ++row)
        rows << model->index(row, 0).data().toString();
    return rows.join('\n');
}

void press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
    QTRY_VERIFY(QApplication::focusWidget() != nullptr);
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

QString focused() {
    return QApplication::focusWidget() != nullptr ? QApplication::focusWidget()->objectName() : QString();
}

void confirm(Console& console, const QString& reason) {
    QVERIFY(!console.get("confirm").isEnabled());
    QTest::keyClicks(&console.get("reason"), reason);
    console.click("confirm");
}

void confirmAndWait(Console& console, const QString& reason) {
    confirm(console, reason);
    QTRY_VERIFY_WITH_TIMEOUT(console.visible<RequestDialog>() == nullptr, patienceMs);
}

void saveAs(Console& console, const QString& button, const QString& path) {
    console.click(button);
    auto& chooser = console.get<QFileDialog>();
    chooser.findChild<QLineEdit*>()->setText(path);
    static_cast<QDialog&>(chooser).accept();
}

void followConcern(Console& console, const QString& title) {
    QTRY_VERIFY_WITH_TIMEOUT(textOfRows(console, "concerns").contains(title), patienceMs);
    const auto& findings = console.get<FindingList>("concerns").findings();
    console.clickRow("concerns",
                     static_cast<int>(std::ranges::find(findings, title, &Finding::title) - findings.begin()));
}

} // namespace paydesk::test
