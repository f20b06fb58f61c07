#include "core/recording/intake.h"

#include "core/base/backoff.h"
#include "core/recording/batch.h"

#include <algorithm>
#include <spdlog/spdlog.h>
#include <utility>

namespace paydesk {
namespace {

constexpr std::size_t mostQueued = 2048;
constexpr std::size_t mostQueuedBytes = 16U << 20U;

void logReceipts(std::span<const Delivery> deliveries, std::span<const Receipt> receipts) {
    for (std::size_t index = 0; index < receipts.size(); ++index) {
        const Parsed& parsed = deliveries[index].parsed;
        const Receipt& receipt = receipts[index];
        const std::string_view provider = nameOf(deliveries[index].provider);
        const auto subject = parsed.subject();
        const bool isTrouble = isOneOf(receipt.verdict, Verdict::Failed, Verdict::Rejected);
        // The escaped form keeps a line break in somebody else's text from forging a line.
        spdlog::log(isTrouble ? spdlog::level::warn : spdlog::level::info, "{} {} {}={:?} event={:?} type={:?}{}",
                    provider, nameOf(receipt.verdict), subject ? nameOf(subject->kind) : "record",
                    subject ? idForLogs(*subject) : "", parsed.eventId, parsed.type.value_or(""),
                    isTrouble ? fmt::format(" reason={:?}", receipt.reason) : "");
    }
}

/// Of its event and of each record that it speaks of.
std::vector<std::size_t> idsOf(const Delivery& delivery) {
    const Parsed& parsed = delivery.parsed;
    const std::hash<std::string> hash;
    std::vector ids{hash(parsed.eventId)};
    for (const RecordKey& key : keysOf({&delivery, 1}))
        ids.push_back(hash(key.id));
    if (parsed.lookup)
        ids.push_back(hash(parsed.lookup->id));
    return ids;
}

} // namespace

Intake::Intake(const DatabaseAddress& address, const RecorderOptions& options) {
    for (int count = 0; count < (address.isShared() ? 2 : 1); ++count)
        threads_.emplace_back([this, address, options](const std::stop_token& stop) {
            Connection database(address);
            Recorder recorder(database, options);
            run(stop, database, recorder);
        });
}

void Intake::Queued::add(Delivery delivery, Done done) {
    bytes += delivery.packed.size() + delivery.parsed.facts.size() * sizeof(Fact);
    deliveries.push_back(std::move(delivery));
    callbacks.push_back(std::move(done));
}

bool Intake::submit(Delivery delivery, Done done) {
    {
        const std::scoped_lock lock(mutex_);
        if (queued_.deliveries.size() >= mostQueued || queued_.bytes >= mostQueuedBytes)
            return false;
        queued_.add(std::move(delivery), std::move(done));
        mayHaveFree_ = true;
    }
    changed_.notify_one();
    return true;
}

Intake::Queued Intake::take(const std::stop_token& stop, const std::function<bool()>& standsBack) {
    std::unique_lock lock(mutex_);
    Queued batch;
    changed_.wait_for(lock, stop, 1s, [&] {
        if (standsBack())
            return true;
        if (std::exchange(mayHaveFree_, false))
            batch = takeFree();
        return !batch.deliveries.empty();
    });
    for (const Delivery& delivery : batch.deliveries)
        std::ranges::copy(idsOf(delivery), std::inserter(busy_, busy_.end()));
    return batch;
}

/// What shares an id with a batch under way stays, and so does what follows it. A record's deliveries thus keep their
/// order, and the threads do not race each other.
Intake::Queued Intake::takeFree() {
    Queued all = std::exchange(queued_, {});
    if (busy_.empty())
        return all;
    Queued free;
    std::unordered_set<std::size_t> staying;
    for (std::size_t index = 0; index < all.deliveries.size(); ++index) {
        const auto ids = idsOf(all.deliveries[index]);
        const bool stays =
            std::ranges::any_of(ids, [&](std::size_t id) { return busy_.contains(id) || staying.contains(id); });
        if (stays)
            staying.insert(ids.begin(), ids.end());
        (stays ? queued_ : free).add(std::move(all.deliveries[index]), std::move(all.callbacks[index]));
    }
    return free;
}

void Intake::release(const Queued& batch) {
    const std::scoped_lock lock(mutex_);
    for (const Delivery& delivery : batch.deliveries) {
        for (const std::size_t id : idsOf(delivery))
            busy_.erase(id);
    }
    mayHaveFree_ = true;
}

void Intake::noteHealth(const std::exception* failure) {
    if (isHealthy_.exchange(failure == nullptr) == (failure == nullptr))
        return;
    if (failure != nullptr)
        spdlog::error("cannot record, answering 503: {}", failure->what());
    else
        spdlog::info("recording again");
}

void Intake::run(const std::stop_token& stop, Connection& database, Recorder& recorder) {
    std::chrono::steady_clock::time_point nextSchemaCheck;
    bool isFit = true;
    while (true) {
        const bool isStopping = stop.stop_requested();
        // A thread that fails at once would otherwise take, and refuse, what the other could store.
        const auto standsBack = [&] { return !isFit && isHealthy() && !isStopping; };
        const Queued batch = take(stop, standsBack);
        if (batch.deliveries.empty() && standsBack()) {
            changed_.notify_one();
            rest(1s, stop);
        }
        // Whatever is left, the other thread will take.
        if (batch.deliveries.empty() && isStopping)
            return;
        std::vector<Receipt> receipts;
        try {
            // A newer node may have migrated the database since this one started.
            if (const auto now = std::chrono::steady_clock::now(); now >= nextSchemaCheck) {
                database.snapshot([&] { requireCurrentSchema(database); });
                nextSchemaCheck = now + 900ms;
            }
            if (!batch.deliveries.empty())
                receipts = recorder.record(batch.deliveries);
            else if (!isFit || !isHealthy_) // A full disk can still be read.
                advanceCounter(database, "row", 1);
            isFit = true;
            noteHealth(nullptr);
        } catch (const std::exception& error) {
            if (std::exchange(isFit, false))
                noteHealth(&error);
        }
        release(batch);
        for (std::size_t index = 0; index < batch.callbacks.size(); ++index)
            batch.callbacks[index](receipts.empty() ? nullptr : &receipts[index]);
        logReceipts(batch.deliveries, receipts);
    }
}

} // namespace paydesk
