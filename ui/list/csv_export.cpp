#include "ui/list/csv_export.h"

#include "core/listing/text_output.h"

#include <QSaveFile>

namespace paydesk::ui {
namespace {

constexpr std::int64_t rowsPerReport = 5000;

/// `goOn` hears the count after each row. Once it says no, nothing is saved.
std::int64_t writeCsv(Connection& database, const Listing& listing, const ListQuery& query, const QString& path,
                      const std::function<bool(std::int64_t)>& goOn) {
    QSaveFile file(path);
    const auto require = [&](bool succeeded) {
        if (!succeeded)
            throw std::runtime_error(file.errorString().toStdString());
    };
    const auto write = [&](const std::string& line) { require(file.write(line.data(), std::ssize(line)) >= 0); };
    require(file.open(QIODevice::WriteOnly));
    // It names customers.
    file.setPermissions(QFileDevice::ReadOwner | QFileDevice::WriteOwner);
    write(csvHeader(listing.columns));
    std::int64_t rows = 0;
    forEachRow(database, listing, query, [&](const ListRow& row) {
        write(csvLine(listing.columns, row.values));
        return goOn(++rows);
    });
    if (goOn(rows))
        require(file.commit());
    return rows;
}

} // namespace

void CsvExport::start(const Lane& database, const Listing& listing, const ListQuery& query, const QString& path) {
    showProgress(0);
    lane_ = database.branch();
    job_ = lane_->run(
        [this, listing, query, path](Connection& connection, const Reply& reply) {
            return writeCsv(connection, listing, query, path, [&](std::int64_t rows) {
                if (rows % rowsPerReport == 0)
                    reply.post([this, rows] { showProgress(rows); });
                return reply.isWanted();
            });
        },
        [this, path](std::int64_t rows) { end(Tone::Good, tr("Rows exported: %L1, to %2").arg(rows).arg(path)); },
        [this, path](const Failure& failure) { end(Tone::Bad, tr("%1 was not written. %2").arg(path, failure.text)); });
}

void CsvExport::showProgress(std::int64_t rows) {
    present(Tone::Info, tr("Exporting… rows so far: %L1").arg(rows),
            {tr("Cancel"), [this] { end(Tone::Neutral, tr("The export was cancelled.")); }});
}

void CsvExport::end(Tone tone, const QString& text) {
    job_.cancel();
    lane_.reset();
    presentOnce(tone, text);
}

} // namespace paydesk::ui
