#include "ui/connections/profiles.h"

#include <QSettings>
#include <qt6keychain/keychain.h>

namespace paydesk::ui {
namespace {

/// The job deletes itself when it has finished.
template <class KeychainJob> KeychainJob* jobFor(const Profile& profile) {
    auto* job = new KeychainJob("Paydesk");
    job->setKey(profile.address);
    job->setInsecureFallback(false);
    return job;
}

} // namespace

std::vector<Profile> loadProfiles() {
    QSettings settings;
    std::vector<Profile> profiles;
    const int count = settings.beginReadArray("profiles");
    for (int index = 0; index < count; ++index) {
        settings.setArrayIndex(index);
        profiles.push_back({settings.value("name").toString(), settings.value("address").toString(),
                            QColor(settings.value("color").toString()), settings.value("keychain").toBool()});
    }
    return profiles;
}

void saveProfiles(const std::vector<Profile>& profiles) {
    QSettings settings;
    settings.remove("profiles");
    settings.beginWriteArray("profiles");
    int index = 0;
    for (const Profile& profile : profiles) {
        settings.setArrayIndex(index++);
        settings.setValue("name", profile.name);
        settings.setValue("address", profile.address);
        settings.setValue("color", profile.color.name());
        settings.setValue("keychain", profile.usesKeychain);
    }
    settings.endArray();
}

std::optional<Profile> lastProfile() {
    const std::vector<Profile> profiles = loadProfiles();
    const auto found = std::ranges::find(profiles, QSettings().value("lastProfile").toString(), &Profile::name);
    return found == profiles.end() ? std::nullopt : std::optional(*found);
}

void rememberLastProfile(const QString& name) {
    QSettings().setValue("lastProfile", name);
}

Target targetOf(const Profile& profile, const QString& password, const Settings& configured) {
    Target target{.origin = Origin::Profile, .name = profile.name, .color = profile.color};
    target.settings.timezone = configured.timezone;
    target.settings.database = DatabaseAddress::parse(profile.address.toStdString());
    target.settings.database.password = password.toStdString();
    return target;
}

void keychain::read(const Profile& profile, QObject* receiver, std::function<void(const QString&)> done) {
    auto* job = jobFor<QKeychain::ReadPasswordJob>(profile);
    QObject::connect(job, &QKeychain::Job::finished, receiver,
                     [job, done = std::move(done)] { done(job->textData()); });
    job->start();
}

void keychain::write(const Profile& profile, const QString& password, QObject* receiver,
                     std::function<void(const QString&)> done) {
    auto* job = jobFor<QKeychain::WritePasswordJob>(profile);
    job->setTextData(password);
    QObject::connect(job, &QKeychain::Job::finished, receiver, [job, done = std::move(done)] {
        done(job->error() == QKeychain::NoError ? QString() : job->errorString());
    });
    job->start();
}

void keychain::forget(const Profile& profile) {
    jobFor<QKeychain::DeletePasswordJob>(profile)->start();
}

} // namespace paydesk::ui
