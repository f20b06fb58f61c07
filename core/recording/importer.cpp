#include "core/recording/importer.h"

#include "core/base/clock.h"
#include "core/model/lang.h"
#include "core/recording/entry_reader.h"
#include "core/recording/recorder.h"

#include <QFile>
#include <QFileInfo>
#include <QStringDecoder>

#include <algorithm>
#include <future>
#include <utility>

namespace paydesk {
namespace {

constexpr std::size_t entriesPerBatch = 3000;
constexpr std::size_t bytesPerBatch = 8U << 20U;

/// Some entries of one file, ready to record.
struct Portion {
    std::vector<Delivery> deliveries;
    std::vector<std::int64_t> lines;
    std::vector<ImportRemark> errors;
    std::int64_t bytesRead = 0;

    bool isEnd() const { return deliveries.empty() && errors.empty(); }
};

class FileReader {
public:
    explicit FileReader(const std::string& path)
        : name_(path == "-" ? Lang::tr("standard input") : path), file_(QString::fromStdString(path)) {
        if (!(path == "-" ? file_.open(stdin, QIODevice::ReadOnly) : file_.open(QIODevice::ReadOnly)))
            failure_ = file_.errorString().toStdString();
    }

    const std::string& name() const { return name_; }

    Portion readPortion() {
        Portion portion;
        for (std::size_t bytes = 0;
             portion.deliveries.size() + portion.errors.size() < entriesPerBatch && bytes < bytesPerBatch;) {
            const auto entry = entries_.next();
            if (!entry)
                break;
            bytes += entry->text.size();
            try {
                prepare(*entry, portion);
            } catch (const InputError& error) {
                portion.errors.push_back({name_, entry->line, error.what()});
            }
        }
        if (!failure_.empty())
            portion.errors.push_back({name_, 0, std::exchange(failure_, {})});
        portion.bytesRead = std::exchange(bytesRead_, 0);
        return portion;
    }

private:
    static void prepare(const RawEntry& entry, Portion& portion) {
        if (!entry.error.empty())
            throw InputError(entry.error);
        json::value payload = parseJson(entry.text);
        const Provider provider = openImported(payload);
        portion.deliveries.push_back(prepareDelivery(provider, Source::Import, std::move(payload),
                                                     Lang::tr("imported, not verified"), systemNow()));
        portion.lines.push_back(entry.line);
    }

    std::string readPiece() {
        if (!file_.isOpen())
            return {};
        const QByteArray bytes = file_.read(1 << 16);
        if (file_.error() != QFile::NoError) {
            failure_ = file_.errorString().toStdString();
            file_.close();
        }
        // PowerShell and Notepad save UTF-16 with a byte order mark.
        if (!encoding_) {
            encoding_ = QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8);
            decoder_ = QStringDecoder(*encoding_);
        }
        bytesRead_ += bytes.size();
        return encoding_ == QStringConverter::Utf8 ? bytes.toStdString()
                                                   : QByteArray(encoder_(QString(decoder_(bytes)))).toStdString();
    }

    std::string name_;
    QFile file_;
    std::string failure_;
    std::optional<QStringConverter::Encoding> encoding_;
    QStringDecoder decoder_;
    QStringEncoder encoder_{QStringConverter::Utf8};
    std::int64_t bytesRead_ = 0;
    EntryReader entries_{[this] { return readPiece(); }};
};

void recordPortion(Recorder& recorder, const std::string& file, Portion portion, const ImportOptions& options,
                   ImportProgress& progress) {
    progress.bytesRead += portion.bytesRead;
    progress.entries += std::ssize(portion.deliveries) + std::ssize(portion.errors);
    std::vector<ImportRemark> remarks = std::move(portion.errors);
    const auto receipts = recorder.record(portion.deliveries, options.announce);
    for (std::size_t index = 0; index < receipts.size(); ++index) {
        const Parsed& parsed = portion.deliveries[index].parsed;
        ++progress.verdicts[receipts[index].verdict];
        if (parsed.hasFailed || parsed.isIncomplete)
            remarks.push_back({file, portion.lines[index], parsed.note, parsed.hasFailed});
        else if (receipts[index].verdict == Verdict::Failed)
            remarks.push_back({file, portion.lines[index], receipts[index].reason});
    }
    std::ranges::stable_sort(remarks, {}, &ImportRemark::line);
    for (const ImportRemark& remark : remarks) {
        progress.unreadable += remark.isError ? 1 : 0;
        options.onRemark(remark);
    }
}

} // namespace

ImportProgress importFiles(Connection& database, const std::vector<std::string>& files, const ImportOptions& options) {
    ImportProgress progress;
    if (std::ranges::find(files, "-") == files.end()) {
        for (const std::string& file : files)
            progress.bytesInAll += QFileInfo(QString::fromStdString(file)).size();
    }
    Recorder recorder(database, {options.canLookUp});
    for (const std::string& file : files) {
        FileReader reader(file);
        for (Portion portion = reader.readPortion(); !portion.isEnd();) {
            auto following = std::async(std::launch::async, [&] { return reader.readPortion(); });
            recordPortion(recorder, reader.name(), std::move(portion), options, progress);
            if (!options.onProgress(progress))
                return progress;
            portion = following.get();
        }
    }
    return progress;
}

} // namespace paydesk
