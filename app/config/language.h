#pragma once

#include <QString>

namespace paydesk {

/// Such as "pl_PL", from LANGUAGE, LC_ALL, LC_MESSAGES or LANG.
QString preferredLanguage();

/// Installs Paydesk's translation into it, if there is one, and then Qt's own. Needs the application object.
void installTranslation(const QString& language);

} // namespace paydesk
