#pragma once

#include <QString>

namespace paydesk::test {

/// Builds a translation into the language "eo" that puts each text between ⟦ and ⟧, and makes it the language of this
/// process's environment. `slip` becomes a text with a placeholder that does not exist.
void speakMarked(const QString& dataFolder, const QString& slip = {});

} // namespace paydesk::test
