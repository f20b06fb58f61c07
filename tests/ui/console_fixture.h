#pragma once

#include "tests/support/scratch_database.h"
#include "ui/window/main_window.h"

#include <QAbstractButton>
#include <QJsonObject>
#include <QTest>

namespace paydesk::test {

/// Points every setting at a temporary folder and applies the theme. For `initTestCase`.
void isolateConsole();
/// Waits for the background threads and forgets what the console has remembered. For `cleanup`.
void resetConsole();

inline constexpr std::int64_t someSecond = 1'760'000'000;

/// A `payment_intent.succeeded` for pi_NUMBER, of NUMBER dollars, made NUMBER seconds after `someSecond`.
/// `changes` overwrites members of the intent.
QJsonObject paid(int number, const QJsonObject& changes = {});
QJsonObject eventOf(const QString& id, const QString& type, std::int64_t second, const QJsonObject& object);
/// As JSON Lines.
QString writeEvents(ScratchDatabase& database, const QList<QJsonObject>& events);
void record(ScratchDatabase& database, const QList<QJsonObject>& events);
void recordPayments(ScratchDatabase& database, int first, int last);

/// What poppler reads in a PDF file.
QString textOfPdf(const QString& path);

/// A window on screen, with every model in it under `QAbstractItemModelTester`.
class Console : public ui::MainWindow {
public:
    /// Opens `database` as the configured one, and waits until it has loaded or failed.
    /// It starts on Payments, unless it remembers another page.
    explicit Console(const DatabaseAddress& database);
    /// Starts where a user would.
    explicit Console(const Settings& settings);

    using MainWindow::workspace;

    /// The visible widget of that name, or null.
    template <class Widget = QWidget> Widget* visible(const QString& name = {}) const {
        for (Widget* widget : name.isEmpty() ? findChildren<Widget*>() : findChildren<Widget*>(name)) {
            if (widget->isVisible())
                return widget;
        }
        return nullptr;
    }

    /// Waits for it to appear, and ends the test by an exception if it does not.
    template <class Widget = QWidget> Widget& get(const QString& name = {}) {
        if (!QTest::qWaitFor([&] { return visible<Widget>(name) != nullptr; }, 10'000))
            throw std::runtime_error("no visible widget \"" + name.toStdString() + '"');
        watchModels();
        return *visible<Widget>(name);
    }

    /// Reads whichever database is open, as the demo's is known only to the console.
    template <class Work> auto read(Work work) {
        std::optional<std::invoke_result_t<Work, Connection&>> result;
        QString trouble;
        const ui::Job job = workspace()->detailLane().read(
            work, [&](auto value) { result.emplace(std::move(value)); },
            [&](const ui::Failure& failure) { trouble = failure.text; });
        if (!QTest::qWaitFor([&] { return !job.isRunning(); }, 30'000) || !result)
            throw std::runtime_error("the reading failed: " + trouble.toStdString());
        return std::move(*result);
    }

    void click(const QString& button) { QTest::mouseClick(&get<QAbstractButton>(button), Qt::LeftButton); }
    void choose(const QString& choice, const QString& text);
    void clickRow(const QString& view, int row);
    void showPage(std::string_view name);
    /// Pastes into the search box, and waits for the answer. Returns each row's text.
    QStringList search(const QString& text);
    /// Pastes into the search box, and presses Enter at once.
    void find(const QString& text);
    /// Saves the open case's evidence, and returns what the dialog says of it.
    QString exportEvidence(const QString& format, bool withNotes, const QString& path);
    /// All that the visible labels below the named widget say.
    QString textIn(const QString& name);
    /// The first column of the list on screen.
    QStringList ids();
    /// Empty unless a record is open.
    QString openId() const;

private:
    void start();
    void watchModels();
};

} // namespace paydesk::test
