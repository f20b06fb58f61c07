#include "core/demo/fill.h"

#include "core/base/clock.h"
#include "core/demo/post.h"
#include "core/demo/stand_in.h"
#include "core/model/lang.h"
#include "core/recording/policy.h"
#include "core/recording/recorder.h"

#include <algorithm>
#include <future>

namespace paydesk::demo {
namespace {

constexpr Duration historyLength = std::chrono::days(120);
constexpr std::size_t deliveriesPerBatch = 2000;

class History {
public:
    History(std::int64_t payments, std::uint64_t seed, StandIn* providers)
        : providers_(providers), wanted_(payments), shop_(seed, payments / 3), post_(seed, true) {}

    std::int64_t told() const { return told_; }

    std::vector<Delivery> nextBatch() {
        std::vector<Delivery> batch;
        while (batch.size() < deliveriesPerBatch && !isOver_) {
            isOver_ = told_ >= wanted_;
            const Instant start = end_ - historyLength / std::max<std::int64_t>(wanted_, 1) * (wanted_ - told_);
            std::ranges::move(post_.takeArrivals(start), std::back_inserter(batch));
            if (!isOver_) {
                const Story story =
                    shop_.tell(start + Duration(shop_.dice().between(0, (historyLength / wanted_).count() - 1)), end_,
                               24h, std::min<std::int64_t>(wanted_ - told_, 5));
                told_ += std::ranges::count(story.endings, Kind::Payment,
                                            [](const Ending& ending) { return ending.key.kind; });
                post_.send(story, end_);
                for (const Happening& happening : story.happenings) {
                    if (providers_ != nullptr && happening.at <= end_)
                        providers_->learn(happening);
                }
            }
        }
        return batch;
    }

private:
    StandIn* providers_;
    std::int64_t wanted_;
    std::int64_t told_ = 0;
    bool isOver_ = false;
    Instant end_ = systemNow();
    Shop shop_;
    Post post_;
};

} // namespace

FillResult fill(Connection& database, std::int64_t payments, std::uint64_t seed,
                const std::function<void(const FillResult&)>& onProgress, StandIn* providers) {
    if (database.scalar("SELECT MAX(id) FROM deliveries"))
        throw UsageError(Lang::tr("the database is not empty, and made-up payments must never mix with real ones"));
    if (database.scalar("SELECT MAX(paused) FROM consumers"))
        throw UsageError(Lang::tr("the database has consumers, which would be sent messages about made-up payments"));
    if (payments > 0)
        markAsDemo(database);
    setAccountKey(database, std::string(accountKey));
    Recorder recorder(database, {});
    History history(payments, seed, providers);
    FillResult result;
    for (auto batch = history.nextBatch(); !batch.empty();) {
        result.payments = history.told();
        auto following = std::async(std::launch::async, [&] { return history.nextBatch(); });
        result.deliveries += std::ssize(recorder.record(batch));
        if (onProgress)
            onProgress(result);
        batch = following.get();
    }
    return result;
}

} // namespace paydesk::demo
