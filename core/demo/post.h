#pragma once

#include "core/demo/story.h"
#include "core/recording/delivery.h"

#include <map>

namespace paydesk::demo {

/// Carries happenings as providers do: most at once, some late, some twice.
class Post {
public:
    explicit Post(std::uint64_t seed) : dice_(seed) {}

    /// What happens by `horizon` arrives by then too, and the rest never.
    void send(const Story& story, Instant horizon = lastInstant);
    /// Ready for the recorder, in order of arrival.
    std::vector<Delivery> takeArrivals(Instant until);

private:
    Dice dice_;
    /// As text, which is far smaller than its tree.
    std::multimap<Instant, std::pair<Provider, std::string>> underWay_;
};

} // namespace paydesk::demo
