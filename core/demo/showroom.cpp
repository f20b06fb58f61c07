#include "core/demo/showroom.h"

#include "core/base/clock.h"
#include "core/demo/complaints.h"
#include "core/demo/fill.h"
#include "core/demo/mishaps.h"
#include "core/demo/post.h"
#include "core/demo/stand_in.h"
#include "core/demo/till.h"
#include "core/node/workers.h"
#include "core/recording/recorder.h"

#include <QDir>
#include <QTemporaryDir>

namespace paydesk::demo {
namespace {

/// Orders as they come in, with a day passing in two seconds.
class Traffic {
public:
    Traffic(Connection& database, StandIn* providers, const RecorderOptions& options, std::uint64_t seed)
        : providers_(*providers), recorder_(database, options), shop_(seed, 600), post_(seed, false) {}

    Duration step(const std::stop_token& /*stop*/) {
        const Instant now = systemNow();
        if (now >= nextOrderAt_) {
            const Story story = shop_.tell(now, lastInstant, 2s);
            // Some webhooks never come, which gives a backfill something to find.
            if (shop_.dice().percent(92))
                post_.send(story);
            for (const Happening& happening : story.happenings)
                future_.emplace(happening.at, happening);
            nextOrderAt_ = now + std::chrono::milliseconds(shop_.dice().between(300, 2500));
        }
        while (!future_.empty() && future_.begin()->first <= now)
            providers_.learn(future_.extract(future_.begin()).mapped());
        auto arrivals = post_.takeArrivals(now);
        for (Delivery& arrival : arrivals)
            arrival.receivedAt = now;
        if (!arrivals.empty())
            recorder_.record(arrivals);
        return 100ms;
    }

private:
    StandIn& providers_;
    Recorder recorder_;
    Shop shop_;
    Post post_;
    std::multimap<Instant, Happening> future_;
    Instant nextOrderAt_;
};

} // namespace

struct Showroom::Parts {
    QTemporaryDir folder{QDir::temp().filePath("paydesk-demo-XXXXXX")};
    StandIn providers;
    ShopSystems systems;
    Settings settings;
    std::optional<Workers> workers;
    std::optional<WorkerLoop> traffic;
    std::optional<WorkerLoop> mishaps;
    std::optional<WorkerLoop> till;
};

Showroom::Showroom(int payments, std::uint64_t seed) : parts_(std::make_unique<Parts>()) {
    if (!parts_->folder.isValid())
        throw std::runtime_error("cannot make a folder for the demo: " + parts_->folder.errorString().toStdString());
    Settings& settings = parts_->settings;
    settings.database = DatabaseAddress::parse(parts_->folder.filePath("demo.db").toStdString());
    settings.providers = parts_->providers.settings();
    settings.consumers = parts_->systems.consumers();
    settings.checkout = parts_->systems.checkout();
    settings.sampleInterval = 1s;
    Connection database(settings.database);
    migrate(database);
    fill(database, payments, seed, {}, &parts_->providers);
    recordComplaints(database, parts_->providers, settings.consumers, ~seed);
    const Workers& workers = parts_->workers.emplace(settings);
    parts_->traffic.emplace("demo traffic", settings.database,
                            stepsOf<Traffic>(&parts_->providers, workers.recorderOptions(), seed + 1));
    parts_->mishaps.emplace("demo mishaps", settings.database,
                            stepsOf<Mishaps>(&parts_->providers, workers.recorderOptions(), seed + 2));
    parts_->till.emplace("demo checkouts", settings.database,
                         stepsOf<Till>(&parts_->providers, *workers.sagaContext(), seed + 3));
}

Showroom::~Showroom() = default;

const DatabaseAddress& Showroom::database() const {
    return parts_->settings.database;
}

} // namespace paydesk::demo
