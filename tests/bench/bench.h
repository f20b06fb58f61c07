#pragma once

#include "core/base/clock.h"
#include "core/demo/story.h"
#include "tests/support/ledger.h"
#include "tests/support/service.h"

#include <fmt/format.h>

namespace paydesk::test {

double secondsOf(const std::function<void()>& work);
void require(bool condition, const char* what);

/// Times of one kind of work, in milliseconds.
class Timings {
public:
    void add(const std::string& label, const std::function<void()>& work);
    void print(std::string_view what);

private:
    std::vector<std::pair<double, std::string>> times_;
};

/// A line of /proc/PID/status, in megabytes.
double megabytesOf(qint64 process, const char* name);
/// The share of one core that the process uses over ten seconds, in percent.
double idleShareOf(qint64 process);

/// The seconds that a command takes, and its largest resident size in megabytes.
std::pair<double, double> measure(const Service& service, const QStringList& arguments);

/// Stripe's events of the demo shop's next stories, with ids drawn at random.
std::vector<std::string> stripeTraffic(std::size_t count, std::uint64_t seed);
/// Keeps so many requests under way, and returns how many were answered a second.
double sendAll(std::vector<OutgoingRequest> requests, std::size_t connections);

/// A shop of $PAYDESK_BENCH_PAYMENTS payments, a million by default. $PAYDESK_BENCH_DATABASE names one to keep, which
/// is filled only if it is empty.
const DatabaseAddress& largeShop();

void appleNotifications();
void longHistory();
void importing();
void recordingAtSize();
void repair();
void relayDelay();
void drain();
void reading();
void checkouts();

} // namespace paydesk::test
