#include "core/demo/stripe_stories.h"

#include "core/providers/stripe/parser.h"

#include <QByteArray>
#include <fmt/format.h>
#include <utility>

namespace paydesk::demo {
namespace {

json::object listOf(json::object only) {
    return {{"object", "list"}, {"data", json::array{std::move(only)}}, {"has_more", false}};
}

class Teller {
public:
    explicit Teller(Stage& stage) : stage_(stage), dice_(stage.dice) {}

    void sale() {
        const Product& goods = pickGoods(dice_);
        const MinorUnits amount = goods.priceIn(stage_.buyer.currency) * (dice_.percent(80) ? 1 : dice_.between(2, 4));
        begin(amount, goods.name, newOrder());
        if (dice_.percent(12)) {
            decline();
            if (dice_.percent(45))
                return end(Status::Failed);
            stage_.waitSeconds(20, 90);
        }
        if (dice_.percent(12)) {
            change(intent_, "payment_intent.requires_action",
                   {{"status", "requires_action"}, {"last_payment_error", nullptr}});
            if (dice_.percent(20))
                return end(Status::RequiresAction);
            stage_.waitSeconds(5, 40);
            isAuthenticated_ = true;
        }
        if (dice_.percent(8) && !hold())
            return end(Status::Canceled);
        capture();
        if (dice_.percent(9))
            refund();
        else if (dice_.percent(4))
            dispute();
        else
            end(Status::Captured);
    }

    void scriptedSale(Sale sale) {
        const Product& goods = pickGoods(dice_);
        const json::object order = newOrder();
        begin(goods.priceIn(stage_.buyer.currency), goods.name, order);
        isAuthenticated_ = true;
        if (sale == Sale::AfterDecline)
            decline();
        else if (sale == Sale::AfterHold)
            authorise();
        stage_.waitSeconds(20, 40);
        capture();
        stage_.waitSeconds(20, 40);
        if (isOneOf(sale, Sale::Twice, Sale::TwiceForOneOrder)) {
            begin(amount(), goods.name, sale == Sale::Twice ? newOrder() : order);
            capture();
        } else if (isOneOf(sale, Sale::Refunded, Sale::DisputedAndRefunded)) {
            emitEvent("refund.created", claim("re", "refund", sale == Sale::Refunded ? amount() : amount() / 2,
                                              "succeeded", "requested_by_customer"));
        }
        if (sale == Sale::DisputedAndRefunded)
            openDispute();
        end(Status::Captured);
    }

    void planChange() {
        subscription();
        stage_.waitSeconds(600, 900);
        bill("subscription_update", false);
    }

    void subscription() {
        emitEvent("customer.created", make("cus", "customer",
                                           {{"id", stage_.buyer.id},
                                            {"name", stage_.buyer.name},
                                            {"email", stage_.buyer.email},
                                            {"metadata", json::object{{accountKey, stage_.buyer.account}}}}));
        plan_ = &pickPlan(dice_);
        itemId_ = "si_" + dice_.letters(14);
        periodStart_ = stage_.now;
        subscription_ = make("sub", "subscription",
                             {{"status", "incomplete"},
                              {"customer", stage_.buyer.id},
                              {"start_date", seconds()},
                              {"items", items()},
                              {"cancel_at_period_end", false},
                              {"ended_at", nullptr},
                              {"trial_end", nullptr}});
        emitEvent("customer.subscription.created", subscription_);
        bill("subscription_create", false);
        update({{"status", "active"}});
        Status status = Status::Active;
        for (std::int64_t payments = 1;
             payments < stage_.mostPayments && periodEnd() <= stage_.horizon && status == Status::Active; ++payments)
            status = nextPeriod();
        stage_.story.endings.push_back({{idOf(subscription_), Provider::Stripe, Kind::Subscription}, status});
    }

private:
    static std::string idOf(const json::object& object) { return std::string(object.at("id").as_string()); }
    std::int64_t seconds() const { return toSeconds(stage_.now); }
    MinorUnits amount() const { return intent_.at("amount").as_int64(); }
    json::value customer() const { return stage_.buyer.id.empty() ? json::value() : json::value(stage_.buyer.id); }
    Instant periodEnd() const { return periodStart_ + 30 * stage_.day; }

    json::object newOrder() {
        json::object metadata{{"order_id", fmt::format("ORD-{}", dice_.between(100'000, 999'999))}};
        if (!stage_.buyer.id.empty())
            metadata[accountKey] = stage_.buyer.account;
        return metadata;
    }

    json::object make(std::string_view prefix, std::string_view kind, const json::object& members) {
        json::object object{
            {"id", fmt::format("{}_{}", prefix, dice_.letters(24))},
            {"object", kind},
            {"created", seconds()},
            {"currency", QByteArrayView(stage_.buyer.currency.code()).toByteArray().toLower().constData()},
            {"livemode", true}};
        for (const auto& [name, value] : members)
            object[name] = value;
        return object;
    }

    void emitEvent(std::string_view type, const json::object& object, json::object previous = {}) {
        json::object data{{"object", object}};
        if (!previous.empty())
            data["previous_attributes"] = std::move(previous);
        stage_.story.happenings.push_back({stage_.now, Provider::Stripe,
                                           json::object{{"id", "evt_" + dice_.letters(24)},
                                                        {"object", "event"},
                                                        {"api_version", stripe::pinnedApiVersion},
                                                        {"created", seconds()},
                                                        {"data", std::move(data)},
                                                        {"livemode", true},
                                                        {"type", type}}});
    }

    void change(json::object& object, std::string_view type, const json::object& members) {
        json::object previous;
        for (const auto& [name, value] : members)
            previous[name] = std::exchange(object[name], value);
        emitEvent(type, object, type.ends_with("updated") ? previous : json::object{});
    }

    void end(Status status, MinorUnits refunded = 0) {
        stage_.story.endings.push_back({{idOf(intent_), Provider::Stripe, Kind::Payment},
                                        status,
                                        refunded,
                                        subscription_.empty() ? std::nullopt : std::optional(idOf(subscription_))});
    }

    void begin(MinorUnits price, std::string_view description, const json::object& metadata) {
        intent_ = make("pi", "payment_intent",
                       {{"amount", price},
                        {"amount_received", 0},
                        {"customer", customer()},
                        {"description", description},
                        {"last_payment_error", nullptr},
                        {"latest_charge", nullptr},
                        {"metadata", metadata},
                        {"status", "requires_payment_method"}});
        intent_["client_secret"] = idOf(intent_) + "_secret_" + dice_.letters(25);
        charge_.clear();
        emitEvent("payment_intent.created", intent_);
    }

    void attempt() {
        const Buyer& buyer = stage_.buyer;
        charge_ = make(
            "ch", "charge",
            {{"amount", amount()},
             {"amount_captured", 0},
             {"amount_refunded", 0},
             {"billing_details", json::object{{"email", buyer.email}, {"name", buyer.name}}},
             {"captured", false},
             {"customer", customer()},
             {"payment_intent", idOf(intent_)},
             {"payment_method_details",
              json::object{{"type", "card"},
                           {"card", json::object{{"brand", buyer.cardBrand},
                                                 {"last4", buyer.cardLastFour},
                                                 {"checks", json::object{{"cvc_check", "pass"},
                                                                         {"address_postal_code_check", "pass"}}}}}}},
             {"status", "succeeded"}});
        if (isAuthenticated_)
            charge_["payment_method_details"].at("card").as_object()["three_d_secure"] =
                json::object{{"result", "authenticated"}};
        intent_["latest_charge"] = idOf(charge_);
        intent_["last_payment_error"] = nullptr;
    }

    void decline() {
        attempt();
        const std::string_view why =
            dice_.pick(names("Your card has insufficient funds.", "Your card was declined.", "Your card has expired."));
        change(charge_, "charge.failed",
               {{"status", "failed"}, {"failure_code", "card_declined"}, {"failure_message", why}});
        change(intent_, "payment_intent.payment_failed",
               {{"last_payment_error", json::object{{"code", "card_declined"}, {"message", why}}}});
        charge_.clear();
    }

    void authorise() {
        attempt();
        emitEvent("charge.succeeded", charge_);
        change(intent_, "payment_intent.amount_capturable_updated", {{"status", "requires_capture"}});
    }

    /// Whether the hold goes on to be captured.
    bool hold() {
        authorise();
        stage_.waitDays(1, 3);
        if (dice_.percent(80))
            return true;
        change(intent_, "payment_intent.canceled", {{"status", "canceled"}});
        return false;
    }

    void capture() {
        const bool wasHeld = !charge_.empty();
        if (!wasHeld)
            attempt();
        change(charge_, wasHeld ? "charge.captured" : "charge.succeeded",
               {{"captured", true}, {"amount_captured", amount()}});
        change(intent_, "payment_intent.succeeded", {{"status", "succeeded"}, {"amount_received", amount()}});
    }

    json::object claim(std::string_view prefix, std::string_view kind, MinorUnits part, std::string_view status,
                       std::string_view reason) {
        return make(prefix, kind,
                    {{"amount", part},
                     {"charge", idOf(charge_)},
                     {"payment_intent", idOf(intent_)},
                     {"status", status},
                     {"reason", reason}});
    }

    void endClaim(const json::object& object, Kind kind, Status status) {
        stage_.story.endings.push_back({{idOf(object), Provider::Stripe, kind}, status, std::nullopt, idOf(intent_)});
    }

    void refund() {
        MinorUnits total = 0;
        for (std::int64_t left = dice_.percent(75) ? 1 : 2; left > 0 && total < amount(); --left) {
            stage_.waitDays(0, 4);
            const MinorUnits part = dice_.percent(50) ? amount() - total : amount() / 4;
            json::object refund =
                claim("re", "refund", part, "succeeded", dice_.percent(85) ? "requested_by_customer" : "duplicate");
            emitEvent("refund.created", refund);
            change(charge_, "charge.refunded", {{"amount_refunded", total + part}});
            const bool fails = dice_.percent(8);
            if (fails) {
                stage_.waitDays(1, 3);
                change(refund, "refund.failed", {{"status", "failed"}});
                change(charge_, "charge.updated", {{"amount_refunded", total}});
            }
            total += fails ? 0 : part;
            endClaim(refund, Kind::Refund, fails ? Status::Failed : Status::Succeeded);
        }
        end(total == amount() ? Status::Refunded : Status::Captured, total);
    }

    json::object openDispute() {
        json::object dispute =
            claim("du", "dispute", amount(), "needs_response",
                  dice_.pick(names("fraudulent", "product_not_received", "duplicate", "product_unacceptable")));
        dispute["evidence_details"] = json::object{{"due_by", toSeconds(stage_.now + std::chrono::days(12))}};
        emitEvent("charge.dispute.created", dispute);
        return dispute;
    }

    void dispute() {
        stage_.waitDays(2, 12);
        json::object dispute = openDispute();
        stage_.waitDays(5, 11);
        change(dispute, "charge.dispute.updated", {{"status", "under_review"}});
        stage_.waitDays(10, 25);
        const bool won = dice_.percent(45);
        change(dispute, "charge.dispute.closed", {{"status", won ? "won" : "lost"}});
        endClaim(dispute, Kind::Dispute, won ? Status::Won : Status::Lost);
        end(won ? Status::Captured : Status::ChargedBack);
    }

    json::object items() const {
        return listOf({{"id", itemId_},
                       {"object", "subscription_item"},
                       {"quantity", 1},
                       {"current_period_start", toSeconds(periodStart_)},
                       {"current_period_end", toSeconds(periodEnd())},
                       {"price", json::object{{"object", "price"},
                                              {"product", plan_->id},
                                              {"nickname", plan_->name},
                                              {"unit_amount", plan_->priceIn(stage_.buyer.currency)}}}});
    }

    void update(const json::object& members) { change(subscription_, "customer.subscription.updated", members); }

    void bill(std::string_view reason, bool failsFirst) {
        const MinorUnits price = plan_->priceIn(stage_.buyer.currency) / (reason == "subscription_update" ? 2 : 1);
        json::object invoice = make(
            "in", "invoice",
            {{"amount_due", price},
             {"amount_paid", 0},
             {"billing_reason", reason},
             {"customer", stage_.buyer.id},
             {"lines", listOf({{"id", "il_" + dice_.letters(24)},
                               {"amount", price},
                               {"quantity", 1},
                               {"description", fmt::format("1 × {}", plan_->name)},
                               {"pricing", json::object{{"price_details", json::object{{"product", plan_->id}}}}}})},
             {"parent", json::object{{"subscription_details", json::object{{"subscription", idOf(subscription_)}}}}},
             {"status", "open"}});
        begin(price, plan_->name, {});
        if (failsFirst) {
            decline();
            emitEvent("invoice.payment_failed", invoice);
            update({{"status", "past_due"}});
            stage_.waitDays(1, 3);
        }
        capture();
        change(invoice, "invoice.paid", {{"status", "paid"}, {"amount_paid", price}});
        emitEvent("invoice_payment.paid",
                  make("inpay", "invoice_payment",
                       {{"amount_paid", price},
                        {"amount_requested", price},
                        {"invoice", idOf(invoice)},
                        {"payment", json::object{{"type", "payment_intent"}, {"payment_intent", idOf(intent_)}}},
                        {"status", "paid"}}));
        if (failsFirst)
            update({{"status", "active"}});
        end(Status::Captured);
    }

    Status nextPeriod() {
        if (dice_.percent(15)) {
            stage_.waitDays(1, 20);
            update({{"cancel_at_period_end", true}, {"canceled_at", seconds()}});
            stage_.now = std::max(stage_.now, periodEnd());
            change(subscription_, "customer.subscription.deleted", {{"status", "canceled"}, {"ended_at", seconds()}});
            return Status::Ended;
        }
        stage_.now = periodStart_ = periodEnd();
        if (dice_.percent(10))
            plan_ = &pickPlan(dice_);
        update({{"items", items()}});
        bill("subscription_cycle", dice_.percent(12));
        return Status::Active;
    }

    Stage& stage_;
    Dice& dice_;
    json::object intent_;
    json::object charge_;
    json::object subscription_;
    const Product* plan_ = nullptr;
    std::string itemId_;
    Instant periodStart_;
    bool isAuthenticated_ = false;
};

} // namespace

void tellStripeSale(Stage& stage, Sale sale) {
    if (sale == Sale::AsGuest)
        stage.buyer.id.clear();
    if (isOneOf(sale, Sale::ByChance, Sale::AsGuest))
        Teller(stage).sale();
    else if (sale == Sale::PlanChange)
        Teller(stage).planChange();
    else
        Teller(stage).scriptedSale(sale);
}

void tellStripeSubscription(Stage& stage) {
    Teller(stage).subscription();
}

} // namespace paydesk::demo
