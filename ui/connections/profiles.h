#pragma once

#include "ui/workspace/target.h"

#include <QObject>

#include <functional>
#include <vector>

namespace paydesk::ui {

/// A saved connection. It has no member for a password, so none can reach the settings file.
struct Profile {
    QString name;
    QString address; ///< As `DatabaseAddress::display` writes it.
    QColor color;
    bool usesKeychain = false;

    bool operator==(const Profile&) const = default;
};

std::vector<Profile> loadProfiles();
void saveProfiles(const std::vector<Profile>& profiles);

/// The profile that was open when the console last closed.
std::optional<Profile> lastProfile();
/// An empty name stands for the configured database.
void rememberLastProfile(const QString& name);

/// Takes only the time zone from `configured`: its provider keys and consumers belong to its own database.
/// Throws `UsageError` for a wrong address.
Target targetOf(const Profile& profile, const QString& password, const Settings& configured);

/// The system keychain. Entries are named by address, so a password never follows a profile to another server.
/// Callbacks run later, and only if `receiver` still exists.
namespace keychain {
/// Answers with an empty password if there is none.
void read(const Profile& profile, QObject* receiver, std::function<void(const QString& password)> done);
/// Answers with an empty error on success.
void write(const Profile& profile, const QString& password, QObject* receiver,
           std::function<void(const QString& error)> done);
void forget(const Profile& profile);
} // namespace keychain

} // namespace paydesk::ui
