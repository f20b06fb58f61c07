#include "core/net/http_client.h"

#include "core/model/lang.h"

#include <QByteArray>
#include <curl/curl.h>

namespace paydesk {

struct HttpClient::Transfer {
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
    OutgoingRequest request;
    Finished result;

    Transfer() {
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_PATH_AS_IS, 1L);
        set(CURLOPT_CONNECTTIMEOUT, 10L);
        set(CURLOPT_NOPROXY,
            (qgetenv("no_proxy") + ',' + qgetenv("NO_PROXY") + ",localhost,127.0.0.0/8,::1").constData());
        set(CURLOPT_USERAGENT, "Paydesk/" PAYDESK_VERSION);
        set(CURLOPT_WRITEFUNCTION, &Transfer::onBody);
        set(CURLOPT_WRITEDATA, this);
        set(CURLOPT_HEADERFUNCTION, &Transfer::onHeader);
        set(CURLOPT_HEADERDATA, this);
    }

    template <class Argument> void set(CURLoption option, Argument argument) {
        curl_easy_setopt(easy.get(), option, argument);
    }

    void prepare() {
        headers.reset(curl_slist_append(nullptr, "Expect:"));
        for (const auto& [name, value] : request.headers)
            curl_slist_append(
                headers.get(),
                std::string(name).append(": ").append(value.substr(0, value.find_first_of("\r\n"))).c_str());
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_HTTPHEADER, headers.get());
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout / 1ms));
        set(CURLOPT_HTTPGET, 1L);
        if (request.body) {
            set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body->size()));
            set(CURLOPT_POSTFIELDS, request.body->data());
        }
    }

    void finish(CURLcode code) {
        long status = 0;
        if (code == CURLE_OK || result.reply.isCut)
            curl_easy_getinfo(easy.get(), CURLINFO_RESPONSE_CODE, &status);
        else
            result.reply.failure = curl_easy_strerror(code);
        long requestBytes = 0;
        curl_easy_getinfo(easy.get(), CURLINFO_REQUEST_SIZE, &requestBytes);
        result.reply.wasSent = requestBytes > 0;
        result.reply.status = static_cast<int>(status);
    }

    static std::size_t onBody(char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
        HttpReply& reply = transfer->result.reply;
        reply.isCut = reply.body.size() + size > transfer->request.largestReplyBytes;
        if (reply.isCut)
            return 0;
        reply.body.append(data, size);
        return size;
    }

    static std::size_t onHeader(char* data, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
        const QByteArray line(data, static_cast<qsizetype>(size));
        auto& headers = transfer->result.reply.headers;
        if (const qsizetype colon = line.indexOf(':'); colon > 0 && headers.size() < 100)
            headers[line.left(colon).toLower().toStdString()] = line.mid(colon + 1).trimmed().toStdString();
        return size;
    }
};

struct HttpClient::Parts {
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
    std::map<CURL*, std::unique_ptr<Transfer>> running;
    std::vector<std::unique_ptr<Transfer>> spare;
};

HttpClient::HttpClient() {
    [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
    parts_ = std::make_unique<Parts>();
    curl_multi_setopt(parts_->multi.get(), CURLMOPT_MAXCONNECTS, 256L);
}

HttpClient::~HttpClient() {
    abandon();
}

void HttpClient::start(std::int64_t tag, OutgoingRequest request) {
    if (parts_->spare.empty())
        parts_->spare.push_back(std::make_unique<Transfer>());
    std::unique_ptr<Transfer> transfer = std::move(parts_->spare.back());
    parts_->spare.pop_back();
    transfer->request = std::move(request);
    transfer->result = {.tag = tag};
    transfer->prepare();
    CURL* easy = transfer->easy.get();
    curl_multi_add_handle(parts_->multi.get(), easy);
    parts_->running.emplace(easy, std::move(transfer));
}

std::vector<HttpClient::Finished> HttpClient::wait(Duration longest) {
    CURLM* multi = parts_->multi.get();
    const auto deadline = std::chrono::steady_clock::now() + longest;
    std::vector<Finished> finished;
    while (true) {
        int count = 0;
        curl_multi_perform(multi, &count);
        while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
            auto transfer = std::move(parts_->running.extract(message->easy_handle).mapped());
            transfer->finish(message->data.result);
            curl_multi_remove_handle(multi, transfer->easy.get());
            finished.push_back(std::move(transfer->result));
            parts_->spare.push_back(std::move(transfer));
        }
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        if (!finished.empty() || parts_->running.empty() || left <= 0ms)
            return finished;
        curl_multi_poll(multi, nullptr, 0, static_cast<int>(left.count()), nullptr);
    }
}

void HttpClient::abandon() {
    for (const auto& [easy, transfer] : parts_->running)
        curl_multi_remove_handle(parts_->multi.get(), easy);
    parts_->running.clear();
}

HttpReply HttpClient::send(OutgoingRequest request, const std::stop_token& stop) {
    start(0, std::move(request));
    while (!stop.stop_requested()) {
        if (auto finished = wait(100ms); !finished.empty())
            return std::move(finished.front().reply);
    }
    abandon();
    return {.failure = Lang::tr("Paydesk is stopping")};
}

std::string_view HttpReply::header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
}

std::optional<Duration> HttpReply::retryAfter(Instant now) const {
    const std::string text(header("retry-after"));
    bool isNumber = false;
    if (const uint seconds = QByteArrayView(text).toUInt(&isNumber); isNumber)
        return std::chrono::seconds(seconds);
    const std::int64_t date = curl_getdate(text.c_str(), nullptr);
    return date < 0 || date > toSeconds(lastInstant) ? std::nullopt
                                                     : std::optional(std::max(fromSeconds(date) - now, Duration{}));
}

std::string urlEncode(std::string_view text) {
    // A segment of dots would climb the path.
    const bool isDots = text.find_first_not_of('.') == std::string_view::npos;
    return QByteArrayView(text).toByteArray().toPercentEncoding({}, isDots ? "." : "").toStdString();
}

} // namespace paydesk
