#include "tests/support/service.h"

#include "core/base/clock.h"
#include "core/providers/stripe/signature.h"
#include "tests/support/stripe_events.h"

#include <QFile>
#include <QRandomGenerator>
#include <QTcpServer>
#include <QTest>
#include <QUrl>
#include <fmt/format.h>

#include <csignal>

namespace paydesk::test {

int freePort() {
    // Below the range from which the kernel picks, so that no connection takes it before the server does.
    while (true) {
        const int port = QRandomGenerator::global()->bounded(10000, 20000);
        if (QTcpServer().listen(QHostAddress::LocalHost, port))
            return port;
    }
}

QByteArray readFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

void writeFile(const QString& path, const QByteArray& bytes) {
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        throw std::runtime_error("cannot write " + path.toStdString());
}

json::array Outcome::rows() const {
    json::array all;
    for (const QString& line : out.split('\n', Qt::SkipEmptyParts))
        all.push_back(parseJson(line.toStdString()));
    return all;
}

Service::Service(const DatabaseAddress& database, const std::string& more, int leaseSeconds) {
    std::string where = database.display();
    if (!database.password.empty())
        where.insert(where.find('@'), ":" + database.password);
    writeFile(
        configFile(),
        QByteArray::fromStdString(fmt::format(
            "database = '{}'\nlisten = '127.0.0.1:{}'\ntimezone = 'UTC'\napi_token = '{}'\nlease_seconds = {}\n[stripe]\nwebhook_secrets = ['whsec_old', '{}']\n{}",
            where, port_, apiToken, leaseSeconds, webhookSecret, more)));
}

Service::~Service() {
    kill();
}

QString Service::program() {
    return qEnvironmentVariable("PAYDESK_PROGRAM", PAYDESK_BIN_DIR "/paydesk");
}

void Service::launch() {
    process_.setStandardErrorFile(folder_.filePath("serve.log"), QIODevice::Append);
    process_.start(program(), {"--config", configFile(), "serve"});
}

void Service::start() {
    launch();
    if (!QTest::qWaitFor([&] { return get("/healthz").status == 200 || process_.state() == QProcess::NotRunning; },
                         30000) ||
        process_.state() != QProcess::Running)
        throw std::runtime_error("paydesk serve did not start: " + log().toStdString());
}

void Service::kill() {
    process_.kill();
    process_.waitForFinished();
}

int Service::stop() {
    process_.terminate();
    return process_.waitForFinished() && process_.exitStatus() == QProcess::NormalExit ? process_.exitCode() : -1;
}

void Service::signal(int number) const {
    if (process_.processId() > 0)
        ::kill(static_cast<pid_t>(process_.processId()), number);
}

OutgoingRequest Service::request(const std::string& path) const {
    return {fmt::format("http://127.0.0.1:{}{}", port_, path),
            {{"Authorization", fmt::format("Bearer {}", apiToken)}},
            std::nullopt,
            60s};
}

OutgoingRequest Service::webhook(const std::string& body) const {
    return {request("/webhooks/stripe").url,
            {{"Stripe-Signature", stripe::sign(webhookSecret, body, systemNow())}},
            body,
            60s};
}

int Service::deliver(const json::value& event) const {
    return HttpClient().send(webhook(json::serialize(event))).status;
}

HttpReply Service::get(const std::string& path) const {
    return HttpClient().send(request(path));
}

Outcome Service::run(const QStringList& arguments, const QByteArray& input) const {
    QProcess program;
    program.start(Service::program(), QStringList{"--config", configFile()} + arguments);
    program.write(input);
    program.closeWriteChannel();
    const bool ended = program.waitForFinished(120000) && program.exitStatus() == QProcess::NormalExit;
    return {ended ? program.exitCode() : -1, program.readAllStandardOutput(), program.readAllStandardError()};
}

} // namespace paydesk::test
