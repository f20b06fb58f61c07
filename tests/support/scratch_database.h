#pragma once

#include "core/database/connection.h"

#include <QTemporaryDir>

namespace paydesk::test {

/// The engine that $PAYDESK_TEST_ENGINE names; SQLite without it.
Engine testEngine();

/// The administrator's way into a server. Port 0 is the one that tests/with_servers started.
DatabaseAddress serverAddress(Engine engine, int port = 0);

/// A new database on the test engine, removed afterwards.
class ScratchDatabase {
public:
    enum class Schema : std::uint8_t { Current, None };

    explicit ScratchDatabase(Schema schema = Schema::Current, Engine engine = testEngine(), int port = 0);
    ~ScratchDatabase();
    ScratchDatabase(const ScratchDatabase&) = delete;
    ScratchDatabase& operator=(const ScratchDatabase&) = delete;

    const DatabaseAddress& address() const { return address_; }
    /// A connection for the test's own thread.
    Connection& operator*() { return *connection_; }
    Connection* operator->() { return connection_.get(); }
    /// A path in a temporary folder.
    QString path(const QString& name) const { return folder_.filePath(name); }

    /// Every value of every table, with the journal and previews unpacked.
    std::string everything();
    /// On a server, makes a login with no rights yet and the password "secret".
    DatabaseAddress createLogin(const std::string& prefix);

private:
    QTemporaryDir folder_;
    DatabaseAddress address_;
    std::unique_ptr<Connection> connection_;
};

} // namespace paydesk::test
