#include "core/recording/intake.h"

#include <spdlog/spdlog.h>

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

} // namespace

Intake::Intake(DatabaseAddress address, RecorderOptions options)
    : thread_([this, address = std::move(address), options = std::move(options)](const std::stop_token& stop) {
          Connection database(address);
          Recorder recorder(database, options);
          run(stop, database, recorder);
      }) {}

bool Intake::submit(Delivery delivery, Done done) {
    {
        const std::scoped_lock lock(mutex_);
        if (queued_.deliveries.size() >= mostQueued || queued_.bytes >= mostQueuedBytes)
            return false;
        queued_.bytes += delivery.packed.size() + delivery.parsed.facts.size() * sizeof(Fact);
        queued_.deliveries.push_back(std::move(delivery));
        queued_.callbacks.push_back(std::move(done));
    }
    arrived_.notify_one();
    return true;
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
    while (true) {
        Queued batch;
        {
            std::unique_lock lock(mutex_);
            if (!arrived_.wait_for(lock, stop, 1s, [&] { return !queued_.deliveries.empty(); }) &&
                stop.stop_requested())
                return;
            std::swap(batch, queued_);
        }
        std::vector<Receipt> receipts;
        try {
            // A newer node may have migrated the database since this one started.
            if (const auto now = std::chrono::steady_clock::now(); now >= nextSchemaCheck) {
                database.snapshot([&] { requireCurrentSchema(database); });
                nextSchemaCheck = now + 900ms;
            }
            if (!batch.deliveries.empty())
                receipts = recorder.record(batch.deliveries);
            else if (!isHealthy_) // A full disk can still be read.
                advanceCounter(database, "row", 1);
            noteHealth(nullptr);
        } catch (const std::exception& error) {
            noteHealth(&error);
        }
        for (std::size_t index = 0; index < batch.callbacks.size(); ++index)
            batch.callbacks[index](receipts.empty() ? nullptr : &receipts[index]);
        logReceipts(batch.deliveries, receipts);
    }
}

} // namespace paydesk
