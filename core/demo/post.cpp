#include "core/demo/post.h"

namespace paydesk::demo {

void Post::send(const Story& story, Instant horizon) {
    for (const Happening& happening : story.happenings) {
        if (happening.at > horizon)
            continue;
        const Letter letter{happening.provider, Source::Webhook, json::serialize(happening.payload)};
        if (withAnswers_ && happening.answer)
            underWay_.emplace(std::min(happening.at + 1s, horizon),
                              Letter{happening.provider, Source::Resync, json::serialize(*happening.answer)});
        const auto arriveWithin = [&](Duration least, Duration most) {
            underWay_.emplace(std::min(happening.at + Duration(dice_.between(least.count(), most.count())), horizon),
                              letter);
        };
        if (dice_.percent(4))
            arriveWithin(5s, 90s);
        else
            arriveWithin(100ms, 900ms);
        if (dice_.percent(3))
            arriveWithin(2s, 60s);
    }
}

std::vector<Delivery> Post::takeArrivals(Instant until) {
    std::vector<Delivery> arrivals;
    while (!underWay_.empty() && underWay_.begin()->first <= until) {
        const auto letter = underWay_.extract(underWay_.begin());
        const auto& [provider, source, text] = letter.mapped();
        arrivals.push_back(prepareDelivery(provider, source, parseJson(text), "made up by the demo", letter.key()));
    }
    return arrivals;
}

} // namespace paydesk::demo
