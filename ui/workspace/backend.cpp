#include "ui/workspace/backend.h"

#include "core/base/errors.h"
#include "core/database/schema.h"
#include "ui/widgets/words.h"

#include <filesystem>
#include <memory>
#include <mutex>

namespace paydesk::ui {

DatabaseAddress Backend::address() {
    if (target_.origin == Origin::Demo) {
        const std::scoped_lock lock(mutex_);
        if (!showroom_)
            showroom_ = std::make_unique<demo::Showroom>();
        return showroom_->database();
    }
    const DatabaseAddress& address = target_.settings.database;
    // A mistyped path would otherwise become a new, empty database.
    if (target_.origin == Origin::Profile && !address.isShared() && !std::filesystem::exists(address.name))
        throw UsageError(Words::tr("There is no file %1.").arg(toQt(address.name)).toStdString());
    return address;
}

void Backend::prepare(Connection& database) {
    prepareForConsole(database);
    const std::scoped_lock lock(mutex_);
    if (target_.origin != Origin::Demo && !database.address().isShared() && !workers_)
        workers_ = std::make_unique<Workers>(target_.settings);
}

} // namespace paydesk::ui
