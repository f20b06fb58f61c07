#include "tests/ui/console_fixture.h"

#include "core/recording/importer.h"
#include "ui/widgets/notices.h"
#include "ui/window/pages.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QJsonDocument>
#include <QListWidget>
#include <QProcess>
#include <QSettings>
#include <QTreeView>

namespace paydesk::test {

void isolateConsole() {
    static const QTemporaryDir home;
    for (const char* variable : {"HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, home.path().toUtf8());
    // No test may reach the keychain of whoever runs it.
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    qunsetenv("PAYDESK_CONFIG");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, home.path());
    QCoreApplication::setOrganizationName("paydesk-test");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    // The offscreen platform warns about each window-manager feature that it lacks.
    static const QtMessageHandler report =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.startsWith("This plugin does not support"))
                report(type, context, text);
        });
    ui::applyTheme(ui::Theme::Light);
}

void resetConsole() {
    QVERIFY(ui::waitForLanes(20s));
    QSettings().clear();
}

QJsonObject eventOf(const QString& id, const QString& type, std::int64_t second, const QJsonObject& object) {
    return {{"id", id},
            {"object", "event"},
            {"type", type},
            {"created", qint64{second}},
            {"livemode", true},
            {"api_version", "2025-03-31.basil"},
            {"data", QJsonObject{{"object", object}}}};
}

QJsonObject paid(int number, const QJsonObject& changes) {
    QJsonObject intent{{"id", QString("pi_%1").arg(number)},
                       {"object", "payment_intent"},
                       {"status", "succeeded"},
                       {"amount", number * 100},
                       {"amount_received", number * 100},
                       {"currency", "usd"},
                       {"created", qint64{someSecond + number}},
                       {"livemode", true}};
    for (const QString& key : changes.keys())
        intent[key] = changes[key];
    return eventOf(QString("evt_%1").arg(number), "payment_intent.succeeded", someSecond + number + 10, intent);
}

QString writeEvents(ScratchDatabase& database, const QList<QJsonObject>& events) {
    QFile file(database.path("events.jsonl"));
    file.open(QIODevice::WriteOnly);
    for (const QJsonObject& event : events)
        file.write(QJsonDocument(event).toJson(QJsonDocument::Compact) + '\n');
    return file.fileName();
}

void record(ScratchDatabase& database, const QList<QJsonObject>& events) {
    QCOMPARE(importFiles(*database, {writeEvents(database, events).toStdString()}, {}).unreadable, 0);
}

void recordPayments(ScratchDatabase& database, int first, int last) {
    QList<QJsonObject> events;
    for (int number = first; number <= last; ++number)
        events << paid(number);
    record(database, events);
}

QString textOfPdf(const QString& path) {
    QProcess reader;
    reader.start("pdftotext", {"-layout", path, "-"});
    if (!reader.waitForFinished() || reader.exitCode() != 0)
        throw std::runtime_error("pdftotext, of poppler-utils, cannot read " + path.toStdString());
    return QString::fromUtf8(reader.readAllStandardOutput()).simplified();
}

Console::Console(const DatabaseAddress& database) : MainWindow({.database = database, .timezone = "UTC"}) {
    if (!QSettings().contains("page"))
        goToPage(ui::pageOf(Kind::Payment));
    start();
}

Console::Console(const Settings& settings) : MainWindow(settings) {
    start();
}

void Console::start() {
    openConfigured();
    show();
    activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(this));
    QTRY_VERIFY_WITH_TIMEOUT(isLoaded(), 10'000);
    watchModels();
}

void Console::watchModels() {
    for (auto* model : findChildren<QAbstractItemModel*>()) {
        const bool isOurs = QByteArray(model->metaObject()->className()).startsWith("paydesk");
        if (isOurs && model->findChild<QAbstractItemModelTester*>() == nullptr)
            new QAbstractItemModelTester(model, model);
    }
}

void Console::choose(const QString& choice, const QString& text) {
    auto& box = get<QComboBox>(choice);
    QVERIFY(box.findText(text) >= 0);
    box.setCurrentText(text);
}

void Console::clickRow(const QString& view, int row) {
    const auto& rows = get<QAbstractItemView>(view);
    QTRY_VERIFY(rows.model()->rowCount() > row);
    QTest::mouseClick(rows.viewport(), Qt::LeftButton, {},
                      {40, rows.visualRect(rows.model()->index(row, 1 % rows.model()->columnCount())).center().y()});
}

void Console::showPage(std::string_view name) {
    clickRow("pages", ui::findPage(name).value_or(-1));
    QTRY_VERIFY(isLoaded());
    watchModels();
}

QStringList Console::search(const QString& text) {
    auto& box = get<QLineEdit>("search");
    box.clear();
    box.setFocus();
    box.insert(text);
    const auto* hits = get("searchResults").findChild<QListWidget*>();
    QStringList rows;
    for (int row = 0; row < hits->count(); ++row)
        rows << hits->item(row)->text();
    return rows;
}

void Console::find(const QString& text) {
    QTRY_VERIFY(visible<QDialog>() == nullptr);
    activateWindow();
    QTRY_VERIFY(QApplication::activeWindow() == this);
    QGuiApplication::clipboard()->setText(text);
    QTest::keyClick(this, Qt::Key_K, Qt::ControlModifier);
    QCOMPARE(QApplication::focusWidget(), &get("search"));
    QTest::keyClick(focusWidget(), Qt::Key_V, Qt::ControlModifier);
    QTest::keyClick(focusWidget(), Qt::Key_Return);
    QTRY_VERIFY2(!get("search").hasFocus() && isLoaded(), qPrintable(text));
}

QString Console::exportEvidence(const QString& format, bool withNotes, const QString& path) {
    click("exportEvidence");
    auto& formats = get<QComboBox>("evidenceFormat");
    formats.setCurrentIndex(formats.findData(format));
    get<QAbstractButton>("withNotes").setChecked(withNotes);
    click("saveEvidence");
    auto& chooser = get<QFileDialog>();
    chooser.findChild<QLineEdit*>()->setText(path);
    static_cast<QDialog&>(chooser).accept();
    const bool ended = QTest::qWaitFor([&] { return get("saveEvidence").isEnabled(); }, 20'000);
    const QString news = ended ? get<ui::Banner>("evidenceNews").text() : QString();
    click("cancel");
    return news;
}

QString Console::textIn(const QString& name) {
    QStringList texts;
    for (const QLabel* label : get(name).findChildren<QLabel*>()) {
        if (label->isVisible())
            texts << label->text();
    }
    return texts.join('\n');
}

QStringList Console::ids() {
    QStringList all;
    const QAbstractItemModel* model = get<QTreeView>("table").model();
    for (int row = 0; row < model->rowCount(); ++row)
        all << model->index(row, 0).data().toString();
    return all;
}

QString Console::openId() const {
    const auto* id = visible<ui::IdButton>("recordId");
    return id != nullptr ? id->id() : QString();
}

} // namespace paydesk::test
