#pragma once

#include "tests/support/service.h"

namespace paydesk::test {

/// A server of a test's own, which it may stop and start.
class PrivateServer {
public:
    /// `kind` and `options` are those of tests/server.
    explicit PrivateServer(QString kind, QStringList options = {})
        : kind_(std::move(kind)), options_(std::move(options)) {
        QFile::setPermissions(folder_.path(), QFile::Permissions(0x7755));
        start();
    }
    ~PrivateServer() { run("stop"); }

    void start() {
        if (run("start") != 0)
            throw std::runtime_error("a test's server did not start");
    }
    void stop() { run("stop"); }
    /// Makes its writes to files fail, until it is stopped and started.
    void fill() { run("fill"); }
    int port() const { return port_; }

private:
    int run(const QString& verb) {
        return QProcess::execute(PAYDESK_SOURCE_DIR "/tests/server",
                                 QStringList{verb, kind_, folder_.path(), QString::number(port_)} + options_);
    }

    QString kind_;
    QStringList options_;
    QTemporaryDir folder_;
    int port_ = freePort();
};

/// Writes NAME.crt and NAME.key into `folder`: a certificate for `host` that signs itself.
inline void makeCertificate(const QTemporaryDir& folder, const QString& name, const QString& host) {
    QProcess openssl;
    openssl.start("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days",
                              "2", "-subj", "/CN=" + host, "-addext", "subjectAltName=DNS:" + host, "-keyout",
                              folder.filePath(name + ".key"), "-out", folder.filePath(name + ".crt")});
    if (!openssl.waitForFinished() || openssl.exitCode() != 0)
        throw std::runtime_error("openssl made no certificate");
}

} // namespace paydesk::test
