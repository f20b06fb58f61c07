#include "app/http/routes.h"

#include "core/base/clock.h"
#include "core/base/crypto.h"
#include "core/health/metrics.h"
#include "core/listing/json_output.h"
#include "core/model/lang.h"
#include "core/recording/detail.h"
#include "core/support/access.h"

#include <QByteArray>

namespace paydesk {
namespace {

std::vector<std::string> segmentsOf(std::string_view path) {
    std::vector<std::string> segments;
    for (const QByteArray& segment : QByteArrayView(path).toByteArray().mid(1).split('/'))
        segments.push_back(
            QString::fromUtf8(QByteArray::fromPercentEncoding(segment)).replace(QChar::Null, '?').toStdString());
    return segments;
}

HttpResponse onlyAllows(const char* method) {
    HttpResponse response = errorResponse(405, Lang::tr("this address takes only {}", method));
    response.headers = {{"Allow", method}};
    return response;
}

HttpResponse recordResponse(Connection& database, const RecordKey& key) {
    const auto record = findRecord(database, key);
    return record ? HttpResponse{200, json::serialize(toJson(*record, systemNow()))}
                  : errorResponse(404, Lang::tr("there is no such record"));
}

} // namespace

Routes::Routes(const Settings& settings, const Workers& workers)
    : authorization_(settings.apiToken.empty() ? "" : sha256("Bearer " + settings.apiToken)),
      webhooks_(settings, workers.recorderOptions()), queries_(settings.database, 2, 1000),
      scrapes_(settings.database, 1, 4) {
    if (const checkout::SagaContext* sagas = workers.sagaContext())
        checkouts_.emplace(settings.database, *sagas);
}

void Routes::handle(const HttpRequest& request, const HttpServer::Respond& respond) {
    constexpr std::string_view webhookPrefix = "/webhooks/";
    const auto provider = request.path.starts_with(webhookPrefix)
                              ? fromName<Provider>(request.path.substr(webhookPrefix.size()))
                              : std::nullopt;
    if (provider && webhooks_.takes(*provider)) {
        if (request.method == "POST")
            webhooks_.receive(*provider, request, respond);
        else
            respond(onlyAllows("POST"));
    } else if (request.path == "/healthz") {
        respond(webhooks_.isReady() ? HttpResponse{200, R"({"ready":true})"}
                                    : errorResponse(503, Lang::tr("the database cannot be written")));
    } else if (request.path == "/metrics") {
        scrapes_.read(
            [](Connection& database) {
                return HttpResponse{200, prometheusMetrics(database), {}, "text/plain; version=0.0.4"};
            },
            respond);
    } else if (request.path.starts_with("/v1/") && !authorization_.empty()) {
        handleApi(request, respond);
    } else {
        respond(errorResponse(404, Lang::tr("nothing is served here")));
    }
}

void Routes::handleApi(const HttpRequest& request, const HttpServer::Respond& respond) {
    if (!equalInConstantTime(sha256(request.header("Authorization")), authorization_)) {
        HttpResponse refusal = errorResponse(401, Lang::tr("send the api_token as \"Authorization: Bearer ...\""));
        refusal.headers = {{"WWW-Authenticate", "Bearer"}};
        respond(refusal);
        return;
    }
    const auto path = segmentsOf(request.path);
    const auto provider = path.size() == 4 ? fromName<Provider>(path[2]) : std::nullopt;
    if (path.size() <= 3 && path[1] == "checkouts") {
        handleCheckouts(request, path, respond);
    } else if (request.method != "GET") {
        respond(onlyAllows("GET"));
    } else if (provider && isOneOf(path[1], "payments", "subscriptions")) {
        const RecordKey key{path[3], *provider, path[1] == "payments" ? Kind::Payment : Kind::Subscription};
        queries_.read([key](Connection& database) { return recordResponse(database, key); }, respond);
    } else if (path.size() == 4 && path[1] == "customers" && path[3] == "access") {
        queries_.read(
            [id = path[2]](Connection& database) {
                return HttpResponse{200, json::serialize(accessOf(database, id, systemNow()))};
            },
            respond);
    } else {
        respond(errorResponse(404, Lang::tr("nothing is served here")));
    }
}

void Routes::handleCheckouts(const HttpRequest& request, const std::vector<std::string>& path,
                             const HttpServer::Respond& respond) {
    const char* method = path.size() == 2 ? "POST" : "GET";
    if (!checkouts_)
        respond(errorResponse(501, Lang::tr("checkouts need api_key in the [stripe] section")));
    else if (request.method != method)
        respond(onlyAllows(method));
    else if (path.size() == 2)
        checkouts_->begin(request, respond);
    else
        checkouts_->find(path[2], respond);
}

} // namespace paydesk
