#include "core/recording/journal_writer.h"

#include "core/base/crypto.h"
#include "core/model/lang.h"

#include <algorithm>

namespace paydesk {
namespace {

using enum SqlType;

constexpr int mostRejections = 1000;

/// A payload that was not understood must not keep out a sound copy of its event.
std::string inboxKeyOf(const Delivery& delivery) {
    return delivery.parsed.hasFailed ? delivery.parsed.eventId + '#' + toHex(sha256(delivery.packed).substr(0, 8))
                                     : delivery.parsed.eventId;
}

void pruneRejections(Connection& database) {
    const auto surplus =
        database.column("SELECT id FROM deliveries WHERE verdict = 'rejected' ORDER BY received_at DESC, id DESC "
                        "LIMIT 1000 OFFSET ?",
                        {mostRejections});
    if (!surplus.empty())
        database.execute("DELETE FROM deliveries WHERE id IN (?*)", {surplus});
}

} // namespace

JournalWriter::JournalWriter(Connection& database, RowNumbers& numbers, std::span<const Delivery> deliveries)
    : database_(database), numbers_(numbers), deliveries_(deliveries), entries_(deliveries.size()) {}

void JournalWriter::claim(bool isReplay) {
    for (std::size_t index = 0; index < deliveries_.size(); ++index) {
        const Delivery& delivery = deliveries_[index];
        entries_[index].receipt.delivery = delivery.storedAs ? *delivery.storedAs : numbers_.next(database_);
        if (delivery.rejection)
            settle(index, Verdict::Rejected, *delivery.rejection);
    }
    claimNew();
    claimStored(isReplay);
}

void JournalWriter::claimNew() {
    static const Table inbox{"inbox", {{"event_id", Text}, {"provider", Text}, {"delivery", Integer}}};
    using EventKey = std::pair<std::string, Provider>;
    const auto isNew = [](const Delivery& delivery) { return !delivery.storedAs && !delivery.rejection; };
    std::map<EventKey, std::int64_t> firsts;
    for (std::size_t index = 0; index < deliveries_.size(); ++index) {
        if (isNew(deliveries_[index]))
            firsts.try_emplace({inboxKeyOf(deliveries_[index]), deliveries_[index].provider}, idOf(index));
    }
    Values cells;
    for (const auto& [event, delivery] : firsts)
        appendRow(cells, event.first, event.second, delivery);
    if (database_.insert(inbox, cells, OnDuplicate::Skip) != std::ssize(firsts)) {
        std::vector<std::string> ids;
        ids.reserve(firsts.size());
        for (const auto& [event, delivery] : firsts)
            ids.emplace_back(event.first);
        database_.select("SELECT event_id, provider, delivery FROM inbox WHERE event_id IN (?*)", {std::move(ids)},
                         [&](const SqlRow& row) {
                             if (const auto known = firsts.find({row.text(0), row.get<Provider>(1)});
                                 known != firsts.end())
                                 known->second = row.integer(2);
                         });
    }
    for (std::size_t index = 0; index < deliveries_.size(); ++index) {
        const Delivery& delivery = deliveries_[index];
        if (isNew(delivery) && firsts.at({inboxKeyOf(delivery), delivery.provider}) != idOf(index))
            settle(index, Verdict::Duplicate, Lang::tr("Ignored: this event had arrived before."));
    }
}

void JournalWriter::claimStored(bool isReplay) {
    std::vector<std::int64_t> ids;
    for (const Delivery& delivery : deliveries_) {
        if (delivery.storedAs)
            ids.push_back(*delivery.storedAs);
    }
    if (ids.empty())
        return;
    std::map<std::int64_t, Verdict> verdicts;
    database_.select("SELECT id, verdict FROM deliveries WHERE id IN (?*) ORDER BY id {lock}", {ids},
                     [&](const SqlRow& row) { verdicts.emplace(row.integer(0), row.get<Verdict>(1)); });
    if (!isReplay)
        database_.execute("DELETE FROM deferred WHERE delivery IN (?*)", {ids});
    for (std::size_t index = 0; index < deliveries_.size(); ++index) {
        if (deliveries_[index].storedAs && (verdicts.at(idOf(index)) == Verdict::Waiting) == isReplay) {
            settle(index, verdicts.at(idOf(index)), {});
            entries_[index].isLeftAlone = true;
        }
    }
}

void JournalWriter::settle(std::size_t index, Verdict verdict, std::string reason) {
    entries_[index] = {{idOf(index), verdict, std::move(reason)}, true};
}

void JournalWriter::withhold(std::size_t index) {
    const Delivery& delivery = deliveries_[index];
    if (!delivery.storedAs)
        database_.execute("DELETE FROM inbox WHERE event_id = ? AND provider = ?",
                          {inboxKeyOf(delivery), delivery.provider});
    entries_[index] = {{.verdict = Verdict::Unchanged, .isWithheld = true}, true, true};
}

void JournalWriter::defer(std::size_t index, const std::string& resource, std::string reason, bool announce,
                          Awaits awaits) {
    settle(index, Verdict::Waiting, std::move(reason));
    appendRow(deferred_, idOf(index), resource, awaits == Awaits::Lookup, announce);
}

std::vector<Receipt> JournalWriter::write() {
    // What the parser makes of a delivery comes first, since a stored one has only that written again.
    static const Table added{"deliveries",
                             {{"id", Integer},
                              {"verdict", Text},
                              {"reason", Text},
                              {"type", Text},
                              {"record_id", Text},
                              {"record_kind", Text},
                              {"occurred_at", Integer},
                              {"api_version", Text},
                              {"parser", Integer},
                              {"provider", Text},
                              {"event_id", Text},
                              {"source", Text},
                              {"received_at", Integer},
                              {"verification", Text},
                              {"payload", Bytes}}};
    static const Table judged{"deliveries",
                              {added.columns.begin(), std::ranges::find(added.columns, "provider", &SqlColumn::name)}};
    static const Table deferred{
        "deferred", {{"delivery", Integer}, {"resource", Text}, {"for_lookup", Integer}, {"announce", Integer}}};
    Values addedCells;
    Values judgedCells;
    std::vector<Receipt> receipts;
    for (std::size_t index = 0; index < deliveries_.size(); ++index) {
        const Delivery& delivery = deliveries_[index];
        const Receipt& receipt = receipts.emplace_back(std::move(entries_[index].receipt));
        if (entries_[index].isLeftAlone)
            continue;
        const Parsed& parsed = delivery.parsed;
        const auto subject = parsed.subject();
        appendRow(delivery.storedAs ? judgedCells : addedCells, receipt.delivery, receipt.verdict,
                  receipt.reason.empty() ? Value() : receipt.reason, parsed.type, subject ? subject->id : Value(),
                  subject ? subject->kind : Value(), parsed.occurredAt, parsed.apiVersion, parserVersion);
        const bool keepsPayload = !isOneOf(receipt.verdict, Verdict::Duplicate, Verdict::Rejected);
        if (!delivery.storedAs)
            appendRow(addedCells, delivery.provider, delivery.rejection ? Value() : parsed.eventId, delivery.source,
                      delivery.receivedAt, delivery.verification, keepsPayload ? Blob{delivery.packed} : Value());
    }
    database_.insert(added, addedCells);
    database_.update(judged, 1, judgedCells);
    database_.insert(deferred, deferred_);
    if (std::ranges::any_of(receipts, [](const Receipt& receipt) { return receipt.verdict == Verdict::Rejected; }))
        pruneRejections(database_);
    return receipts;
}

} // namespace paydesk
