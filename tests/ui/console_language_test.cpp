#include "app/config/language.h"
#include "core/demo/fill.h"
#include "tests/support/marked_language.h"
#include "tests/ui/console_fixture.h"
#include "ui/widgets/notices.h"
#include "ui/widgets/words.h"
#include "ui/window/pages.h"

#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTreeView>

using namespace paydesk;
using namespace paydesk::test;
using namespace paydesk::ui;

namespace {

/// What the visible controls are called. Labels and cells are left out, since they also hold data.
QStringList captionsIn(const QWidget& window) {
    QStringList captions;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        if (!widget->isVisible())
            continue;
        captions << widget->accessibleName();
        if (const auto* button = qobject_cast<const QPushButton*>(widget))
            captions << button->text();
        if (const auto* field = qobject_cast<const QLineEdit*>(widget))
            captions << field->placeholderText();
        if (const auto* pill = qobject_cast<const Pill*>(widget))
            captions << pill->text();
        const auto* choice = qobject_cast<const QComboBox*>(widget);
        for (int index = 0; choice != nullptr && index < choice->count(); ++index)
            captions << choice->itemText(index);
        const auto* tabs = qobject_cast<const QTabBar*>(widget);
        for (int index = 0; tabs != nullptr && index < tabs->count(); ++index)
            captions << tabs->tabText(index);
        const auto* header = qobject_cast<const QHeaderView*>(widget);
        for (int index = 0; header != nullptr && index < header->count(); ++index)
            captions << header->model()->headerData(index, Qt::Horizontal).toString();
    }
    captions.removeAll(QString());
    return captions;
}

} // namespace

class ConsoleLanguageTest : public QObject {
    Q_OBJECT

    QTemporaryDir data_;

private slots:
    void initTestCase() {
        isolateConsole();
        speakMarked(data_.path());
        installTranslation("eo_XX");
    }
    void cleanup() { resetConsole(); }

    void everyControlOfEveryPageIsTranslated() {
        ScratchDatabase database;
        Console console(database.address());
        QStringList captions = captionsIn(console);
        console.click("startDemo");
        console.get<Pill>("money");
        for (const PageEntry& page : allPages()) {
            console.showPage(page.name);
            if (const auto* table = console.visible<QTreeView>("table");
                table != nullptr && table->model()->rowCount() > 0)
                console.clickRow("table", 0);
            captions << titleOf(page.name) << captionsIn(console);
        }
        captions.removeDuplicates();
        QVERIFY(captions.size() > 200);
        captions.removeIf([](const QString& caption) { return caption.contains("⟦") || caption.endsWith(".db"); });
        QCOMPARE(captions.join(" | "), "");
    }

    void aFilledDemoIsNotTakenForLiveMoney() {
        ScratchDatabase database;
        demo::fill(*database, 5, 1, {});
        Console console(database.address());
        QCOMPARE(console.get<Pill>("money").text(), "⟦Holds made-up money⟧");
    }
};

QTEST_MAIN(ConsoleLanguageTest)
#include "console_language_test.moc"
