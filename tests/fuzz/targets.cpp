#include "core/base/clock.h"
#include "core/base/errors.h"
#include "core/checkout/checkouts.h"
#include "core/demo/stand_in.h"
#include "core/listing/json_output.h"
#include "core/providers/apple/signed_data.h"
#include "core/providers/jws.h"
#include "core/providers/personal_data.h"
#include "core/providers/stripe/signature.h"
#include "core/recording/entry_reader.h"
#include "core/support/search.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"
#include "tests/support/store_events.h"
#include "tests/support/stripe_events.h"

#include <QTimeZone>
#include <fmt/format.h>
#include <map>

// For libFuzzer. PAYDESK_FUZZ names the target, and PAYDESK_CORPUS the folder that gets its first inputs.
using namespace paydesk;
using namespace paydesk::test;

namespace {

void require(bool holds) {
    if (!holds)
        std::abort();
}

const demo::StandIn& standIn() {
    static const demo::StandIn* const providers = new demo::StandIn;
    return *providers;
}

bool isAuthentic(Provider provider, std::string_view header, std::string_view body) {
    static const auto verifiers = makeVerifiers(standIn().settings());
    try {
        verifiers.at(provider)({[&](std::string_view) { return header; }, body, systemNow(), true});
        return true;
    } catch (const NotAuthentic&) {
        return false;
    } catch (const CannotVerify&) {
        return false;
    }
}

void signature(std::string_view input) {
    require(!isAuthentic(Provider::Stripe, input, "never signed"));
}

void jws(std::string_view input) {
    isAuthentic(Provider::Apple, {}, json::serialize(json::object{{"signedPayload", input}}));
    isAuthentic(Provider::Google, "Bearer " + std::string(input), "{}");
    json::value entry = json::object{{"signedPayload", input}};
    apple::openUnverified(entry);
}

/// One payload a line, each decided on the state that the earlier ones left.
void payloads(std::string_view input) {
    std::map<RecordKey, std::string> states;
    for (const QByteArray& line : QByteArrayView(input).toByteArray().split('\n')) {
        json::value payload = parseJson(line.toStdString());
        const Provider provider =
            askedAtOf(JsonView(payload)) && line.contains("purchaseToken") ? Provider::Google : openImported(payload);
        const Delivery delivery = prepareDelivery(provider, Source::Import, payload, "", systemNow());
        require(parseStored(provider, delivery.packed).facts.size() == delivery.parsed.facts.size());
        decideEach(
            delivery.parsed.facts, {},
            [&](const RecordKey& key) { return states.contains(key) ? decodeAggregate(states.at(key)) : Aggregate{}; },
            [&](const RecordKey& key, const Decision& decision) {
                states[key] = encodeAggregate(decision.aggregate);
                require(viewOf(key, decodeAggregate(states.at(key))).root == decision.view.root);
                parseJson(json::serialize(toJson(decision.view.root, systemNow())));
            });
        removePersonalData(payload, "account_id");
        parsePayload(provider, payload);
    }
}

/// However the file is cut into pieces, the entries are the same.
void importing(std::string_view input) {
    const auto entriesBy = [&](std::size_t size) {
        std::string_view rest = input;
        EntryReader reader(
            [&] { return std::string(std::exchange(rest, rest.substr(std::min(size, rest.size()))).substr(0, size)); });
        std::string all;
        while (const auto entry = reader.next())
            all += fmt::format("{} {} {}\n", entry->line, entry->text, entry->error);
        return all;
    };
    require(entriesBy(3) == entriesBy(1 << 16));
    withoutSecrets(input);
}

void searching(std::string_view input) {
    static Ledger* const ledger = [] {
        auto* filled = new Ledger;
        filled->deliver(
            eventOf("charge.succeeded", 0, charge("ch_1", "pi_1", paidBy("Zoë Müller", "zoe@example.com"))));
        return filled;
    }();
    search(*ledger->database, input, QTimeZone::utc());
}

void order(std::string_view input) {
    stripe::formFor(checkout::readOrder(input), "chk_1");
}

std::vector<std::string> seedsFor(const QByteArray& target) {
    if (target == "signature")
        return {stripe::sign("whsec_stand_in", "another body", systemNow()) + ",v0=ab"};
    if (target == "jws")
        return {standIn().appleSigner().signNotification(appleNotification("SUBSCRIBED", 0, applePeriod("1", "1", 0))),
                googleToken(standIn()).substr(7)};
    if (target == "search")
        return {"4242 12,50 3 Jan 2027", "https://dashboard.stripe.com/payments/pi_1?x=%40", "Zoë <zoe@example.com>",
                "31.12.9999 $1,234.50"};
    if (target == "order")
        return {
            R"({"amount":1250,"currency":"isk","customer":"c","payment_method":"p","return_url":"https://a/b","order":"o"})"};
    std::vector<std::string> seeds{R"([{"object":"list","data":[{"a":"\""}]}, {"b":1}])"};
    demo::Shop shop(1, 10);
    while (seeds.size() < 60) {
        std::string& seed = seeds.emplace_back();
        const demo::Story story = shop.tell(systemNow(), lastInstant, 24h, 2);
        for (const demo::Happening& happening : story.happenings)
            seed += json::serialize(happening.payload) + '\n' +
                    (happening.answer ? json::serialize(*happening.answer) + '\n' : "");
    }
    return seeds;
}

void (*chosen)(std::string_view) = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    static const QCoreApplication* const application = new QCoreApplication(*count, *arguments);
    const std::map<QByteArray, void (*)(std::string_view)> targets{{"signature", signature}, {"jws", jws},
                                                                   {"payloads", payloads},   {"import", importing},
                                                                   {"search", searching},    {"order", order}};
    chosen = targets.at(qgetenv("PAYDESK_FUZZ"));
    int number = 0;
    for (const std::string& seed : seedsFor(qgetenv("PAYDESK_FUZZ")))
        writeFile(QString("%1/seed-%2").arg(qEnvironmentVariable("PAYDESK_CORPUS")).arg(++number),
                  QByteArray::fromStdString(seed));
    return application != nullptr ? 0 : 1;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen({reinterpret_cast<const char*>(data), size});
    } catch (const InputError&) {
        return 0;
    }
    return 0;
}
