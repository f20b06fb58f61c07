#pragma once

#include "core/base/json.h"
#include "core/database/address.h"
#include "core/net/http_client.h"

#include <QProcess>
#include <QTemporaryDir>

namespace paydesk::test {

int freePort();
QByteArray readFile(const QString& path);
void writeFile(const QString& path, const QByteArray& bytes);

struct Outcome {
    int exitCode = -1;
    QString out;
    QString err;

    /// Each line of `out`.
    json::array rows() const;
};

/// The built `paydesk` program with a configuration of its own.
class Service {
public:
    static constexpr std::string_view apiToken = "test-token";

    /// `more` follows `webhook_secrets` in the [stripe] section, and may open other sections.
    explicit Service(const DatabaseAddress& database, const std::string& more = {}, int leaseSeconds = 2);
    ~Service();
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;

    /// $PAYDESK_PROGRAM, or else the one that was built.
    static QString program();
    /// Starts `paydesk serve`, and does not wait.
    void launch();
    /// Starts `paydesk serve`, and throws unless it becomes ready.
    void start();
    void kill();
    /// Sends SIGTERM and returns the exit code.
    int stop();
    void signal(int number) const;
    QProcess& process() { return process_; }

    int port() const { return port_; }
    QString configFile() const { return folder_.filePath("paydesk.toml"); }
    QString log() const { return readFile(folder_.filePath("serve.log")); }

    OutgoingRequest request(const std::string& path) const;
    /// Signed as Stripe would.
    OutgoingRequest webhook(const std::string& body) const;
    /// Sends a signed Stripe webhook, and returns the status.
    int deliver(const json::value& event) const;
    HttpReply get(const std::string& path) const;

    Outcome run(const QStringList& arguments, const QByteArray& input = {}) const;

private:
    QTemporaryDir folder_;
    int port_ = freePort();
    QProcess process_;
};

} // namespace paydesk::test
