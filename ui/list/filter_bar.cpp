#include "ui/list/filter_bar.h"

#include "core/health/consumer_health.h"
#include "ui/widgets/day_field.h"
#include "ui/widgets/name_choice.h"
#include "ui/widgets/words.h"

#include <QRegularExpressionValidator>

namespace paydesk::ui {
namespace {

/// In the order of the choices.
enum class Period : std::uint8_t { Any, Today, Week, Month, Custom, Imposed };
enum class Order : std::uint8_t { Newest, Oldest, Largest, Smallest };

template <class Enum> Enum chosen(const QComboBox* choice) {
    return static_cast<Enum>(choice->currentIndex());
}

QLineEdit* makeAmountField(const QString& name, const QString& purpose) {
    QLineEdit* field = makeField(name, purpose);
    field->setMaxLength(18);
    field->setFixedWidth(96);
    return field;
}

std::optional<FaceValue> amountIn(const QLineEdit* field) {
    return FaceValue::parse(field->text().trimmed().toStdString());
}

bool isUnreadable(const QLineEdit* field) {
    return !field->text().trimmed().isEmpty() && !amountIn(field);
}

QString statusTitleOf(const Listing& listing) {
    const auto column = std::ranges::find(listing.columns, FieldType::Status, &Column::type);
    return column == listing.columns.end() ? FilterBar::tr("Status") : titleOf(*column);
}

QDate today(const QTimeZone& zone) {
    return QDateTime::currentDateTimeUtc().toTimeZone(zone).date();
}

} // namespace

FilterBar::FilterBar(const Listing& listing, const QTimeZone& zone)
    : zone_(zone), status_(makeNameChoice("status", statusTitleOf(listing), listing.statuses)),
      provider_(makeProviderChoice("provider")), period_(makeChoice("period", tr("Date"))),
      order_(makeChoice("order", tr("Order"))), least_(makeAmountField("least", tr("Min amount"))),
      most_(makeAmountField("most", tr("Max amount"))), archived_(new QCheckBox(tr("Archived"))),
      clear_(makeIconButton("clearFilters", "x-lg", tr("Clear filters"))), dates_(new QWidget),
      firstDay_(makeDayField("firstDay", tr("First day"), today(zone_).addDays(-7))),
      lastDay_(makeDayField("lastDay", tr("Last day"), today(zone_))), complaint_(new Banner("filterComplaint")) {
    archived_->setObjectName("archived");
    archived_->setToolTip(tr("Show archived records too"));
    fillChoices(listing);
    layOut(listing);
    showState();

    typing_.setSingleShot(true);
    typing_.setInterval(250ms);
    connect(&typing_, &QTimer::timeout, this, &FilterBar::commit);
    for (QComboBox* choice : {status_, provider_, period_, order_})
        connect(choice, &QComboBox::currentIndexChanged, this, &FilterBar::commit);
    for (QLineEdit* field : {least_, most_})
        connect(field, &QLineEdit::textEdited, &typing_, qOverload<>(&QTimer::start));
    for (QDateEdit* field : {firstDay_, lastDay_})
        connect(field, &QDateEdit::dateChanged, &typing_, qOverload<>(&QTimer::start));
    connect(archived_, &QCheckBox::toggled, this, &FilterBar::commit);
    connect(clear_, &QAbstractButton::clicked, this, &FilterBar::clear);
}

void FilterBar::fillChoices(const Listing& listing) {
    period_->addItems({tr("Any date"), tr("Today"), tr("Last 7 days"), tr("Last 30 days"), tr("Between…")});
    order_->addItems({tr("Newest first"), tr("Oldest first")});
    if (listing.hasAmounts())
        order_->addItems({tr("Largest first"), tr("Smallest first")});
}

void FilterBar::layOut(const Listing& listing) {
    row_ = makeRow({status_, provider_, period_, least_, most_, archived_, clear_, nullptr, order_},
                   padding(space::medium, space::small));
    dates_->setLayout(makeRow({makeLabel(tr("From"), TextLook::Muted), firstDay_,
                               makeLabel(tr("to the end of"), TextLook::Muted), lastDay_, nullptr},
                              {space::large, 0, space::large, space::small}));
    auto* column = makeColumn(this);
    column->addLayout(row_);
    addMatchFields(listing, *column);
    column->addWidget(dates_);
    column->addWidget(complaint_);
    status_->setHidden(listing.statuses.empty());
    provider_->setHidden(!listing.hasProviders());
    least_->setHidden(!listing.hasAmounts());
    most_->setHidden(!listing.hasAmounts());
    archived_->setHidden(!listing.hasArchive());
}

void FilterBar::addMatchFields(const Listing& listing, QVBoxLayout& column) {
    if (listing.sql.matchable.empty())
        return;
    auto* row = makeRow({}, {space::medium, 0, space::medium, space::small});
    for (const Column& each : listing.columns) {
        const std::string name(each.name);
        if (!listing.sql.matchable.contains(name))
            continue;
        QLineEdit* field = matches_[name] = makeField(toQt(name), titleOf(each));
        field->setToolTip(tr("Matches the whole value exactly"));
        field->setFixedWidth(each.type == FieldType::Count ? 96 : 240);
        if (each.type == FieldType::Count)
            field->setValidator(new QRegularExpressionValidator(QRegularExpression("[0-9]{0,9}"), field));
        connect(field, &QLineEdit::textEdited, &typing_, qOverload<>(&QTimer::start));
        row->addWidget(field);
    }
    row->addStretch();
    column.addLayout(row);
}

void FilterBar::addTool(QWidget* tool) {
    row_->addWidget(tool);
}

ListQuery FilterBar::query() const {
    const auto order = chosen<Order>(order_);
    ListQuery query{
        .provider = providerIn(*provider_),
        .minAmount = amountIn(least_),
        .maxAmount = amountIn(most_),
        .withArchived = archived_->isChecked(),
        .sortBy = isOneOf(order, Order::Largest, Order::Smallest) ? SortBy::Amount : SortBy::Time,
        .descending = isOneOf(order, Order::Newest, Order::Largest),
    };
    query.status = nameIn(*status_);
    for (const auto& [name, field] : matches_) {
        if (const QString value = field->text().trimmed(); !value.isEmpty())
            query.matching.push_back({name, value.toStdString()});
    }
    const auto startOf = [this](QDate day) { return fromSeconds(day.startOfDay(zone_).toSecsSinceEpoch()); };
    switch (chosen<Period>(period_)) {
    case Period::Any: break;
    case Period::Today: query.since = startOf(today(zone_)); break;
    case Period::Week: query.since = startOf(today(zone_).addDays(-6)); break;
    case Period::Month: query.since = startOf(today(zone_).addDays(-29)); break;
    case Period::Custom:
        query.since = startOf(firstDay_->date());
        query.until = startOf(lastDay_->date().addDays(1));
        break;
    case Period::Imposed:
        query.since = imposed_.since;
        query.until = imposed_.until;
        break;
    }
    return query;
}

bool FilterBar::isFiltering() const {
    return status_->currentIndex() > 0 || provider_->currentIndex() > 0 || period_->currentIndex() > 0 ||
           !least_->text().isEmpty() || !most_->text().isEmpty() || !query().matching.empty();
}

void FilterBar::clear() {
    {
        const QSignalBlocker quiet(this);
        least_->clear();
        most_->clear();
        for (const auto& [name, field] : matches_)
            field->clear();
        for (QComboBox* choice : {status_, provider_, period_})
            choice->setCurrentIndex(0);
    }
    commit();
}

void FilterBar::impose(const ListQuery& query) {
    {
        const QSignalBlocker quiet(this);
        clear();
        imposed_ = query;
        archived_->setChecked(query.withArchived);
        chooseName(*status_, query.status);
        if (query.provider)
            chooseName(*provider_, std::string(nameOf(*query.provider)));
        // A link's times are not whole days, so they get a choice of their own.
        period_->removeItem(static_cast<int>(Period::Imposed));
        if (query.since) {
            const QString since = shortTime(*query.since, zone_);
            period_->addItem(query.until ? tr("Before %1").arg(shortTime(*query.until, zone_))
                                         : tr("Since %1").arg(since));
            if (query.until && *query.until - *query.since < 24h)
                period_->setItemText(static_cast<int>(Period::Imposed),
                                     tr("%1 + %2").arg(since, toQt(formatDuration(*query.until - *query.since))));
            period_->setCurrentIndex(static_cast<int>(Period::Imposed));
        }
    }
    commit();
}

void FilterBar::focusFirst() {
    (status_->isHidden() ? period_ : status_)->setFocus(Qt::ShortcutFocusReason);
}

void FilterBar::toggleSort(SortBy sortBy) {
    const Order first = sortBy == SortBy::Time ? Order::Newest : Order::Largest;
    const Order second = sortBy == SortBy::Time ? Order::Oldest : Order::Smallest;
    order_->setCurrentIndex(static_cast<int>(chosen<Order>(order_) == first ? second : first));
}

void FilterBar::save(QSettings& settings) const {
    settings.setValue("status", status_->currentData().toString());
    settings.setValue("provider", provider_->currentData().toString());
    settings.setValue("period", period_->currentIndex());
    settings.setValue("order", order_->currentIndex());
    settings.setValue("least", least_->text());
    settings.setValue("most", most_->text());
    for (const auto& [name, field] : matches_)
        settings.setValue("match/" + toQt(name), field->text());
    settings.setValue("archived", archived_->isChecked());
    settings.setValue("firstDay", firstDay_->date().toString(Qt::ISODate));
    settings.setValue("lastDay", lastDay_->date().toString(Qt::ISODate));
}

void FilterBar::restore(const QSettings& settings) {
    const QSignalBlocker quiet(this);
    const auto choose = [](QComboBox* choice, int index) {
        choice->setCurrentIndex(index > 0 && index < choice->count() ? index : 0);
    };
    choose(status_, status_->findData(settings.value("status")));
    choose(provider_, provider_->findData(settings.value("provider")));
    choose(period_, settings.value("period").toInt());
    choose(order_, settings.value("order").toInt());
    least_->setText(settings.value("least").toString());
    most_->setText(settings.value("most").toString());
    for (const auto& [name, field] : matches_)
        field->setText(settings.value("match/" + toQt(name)).toString());
    archived_->setChecked(settings.value("archived").toBool());
    if (chosen<Period>(period_) == Period::Custom) {
        firstDay_->setDate(settings.value("firstDay").toDate());
        lastDay_->setDate(settings.value("lastDay").toDate());
    }
    showState();
}

void FilterBar::showState() {
    setStyleFlag(period_, "active", period_->currentIndex() > 0);
    for (QLineEdit* field : {least_, most_}) {
        setStyleFlag(field, "active", amountIn(field).has_value());
        setStyleFlag(field, "invalid", isUnreadable(field));
    }
    for (const auto& [name, field] : matches_)
        setStyleFlag(field, "active", !field->text().trimmed().isEmpty());
    dates_->setVisible(chosen<Period>(period_) == Period::Custom);
    clear_->setVisible(isFiltering());
    if (isUnreadable(least_) || isUnreadable(most_))
        complaint_->present(Tone::Warning, tr("That amount is not applied. Write it like 1234.50."));
    else
        complaint_->hide();
}

void FilterBar::commit() {
    showState();
    emit changed();
}

} // namespace paydesk::ui
