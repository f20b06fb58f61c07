#pragma once

#include "core/demo/story.h"
#include "core/recording/delivery.h"

#include <map>

namespace paydesk::demo {

/// Carries happenings as providers do: most at once, some late, some twice.
class Post {
public:
    /// With `withAnswers`, what a look-up would have fetched arrives too.
    Post(std::uint64_t seed, bool withAnswers) : dice_(seed), withAnswers_(withAnswers) {}

    /// What happens by `horizon` arrives by then too, and the rest never.
    void send(const Story& story, Instant horizon = lastInstant);
    /// Ready for the recorder, in order of arrival.
    std::vector<Delivery> takeArrivals(Instant until);

private:
    struct Letter {
        Provider provider{};
        Source source{};
        std::string text; ///< Far smaller than its tree.
    };

    Dice dice_;
    bool withAnswers_;
    std::multimap<Instant, Letter> underWay_;
};

} // namespace paydesk::demo
