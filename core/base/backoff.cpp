#include "core/base/backoff.h"

#include <QRandomGenerator>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace paydesk {

Duration backoff(std::int64_t failures, Duration first, Duration longest) {
    const Duration full = std::min(longest, first * (std::int64_t{1} << std::clamp<std::int64_t>(failures - 1, 0, 24)));
    return full - Duration(QRandomGenerator::global()->bounded(qint64{full.count() / 2 + 1}));
}

void rest(Duration length, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, length, [] { return false; });
}

} // namespace paydesk
