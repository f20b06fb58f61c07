#include "app/config/language.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QLocale>
#include <QStandardPaths>
#include <QTranslator>

namespace paydesk {
namespace {

bool install(const QString& name, const QString& folder) {
    auto* translator = new QTranslator(QCoreApplication::instance());
    return translator->load(name, folder) && QCoreApplication::installTranslator(translator);
}

} // namespace

QString preferredLanguage() {
    return QLocale::system().uiLanguages().value(0).replace('-', '_');
}

void installTranslation(const QString& language) {
    for (const QString& folder : QStandardPaths::standardLocations(QStandardPaths::GenericDataLocation)) {
        if (install("paydesk_" + language, folder + "/paydesk/translations")) {
            install("qtbase_" + language, QLibraryInfo::path(QLibraryInfo::TranslationsPath));
            return;
        }
    }
}

} // namespace paydesk
