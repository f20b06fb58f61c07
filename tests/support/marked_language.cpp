#include "tests/support/marked_language.h"

#include "tests/support/service.h"

#include <QDir>
#include <QRegularExpression>

namespace paydesk::test {

void speakMarked(const QString& dataFolder, const QString& slip) {
    const QString file = dataFolder + "/paydesk/translations/paydesk_eo.ts";
    QDir().mkpath(QFileInfo(file).path());
    if (QProcess::execute(PAYDESK_SOURCE_DIR "/packaging/translations", {file}) != 0)
        throw std::runtime_error("lupdate has doubts");
    static const QRegularExpression untranslated(
        R"(<source>(\n*)([^<]*?)(\n*)</source>(\s*(?:<(?:extra)?comment>[^<]*</\w+>\s*)*)<translation type="unfinished"></translation>)");
    QString text = readFile(file);
    text.replace(untranslated, R"(<source>\1\2\3</source>\4<translation>\1⟦\2⟧\3</translation>)");
    writeFile(file, text.replace("⟦" + slip + "⟧", "{7}").toUtf8());
    if (QProcess::execute("/usr/lib/qt6/bin/lrelease", {"-silent", file}) != 0)
        throw std::runtime_error("lrelease failed");
    qputenv("XDG_DATA_HOME", dataFolder.toUtf8());
    qputenv("LANGUAGE", "eo");
    qputenv("LC_ALL", "C.UTF-8");
}

} // namespace paydesk::test
