#pragma once

#include "core/recording/detail.h"
#include "ui/theme/theme.h"

#include <QAbstractListModel>
#include <QTimeZone>

namespace paydesk::ui {

enum class TimelineOrder : std::uint8_t { Arrival, Occurrence };

/// A timeline entry in words.
struct Story {
    struct Change {
        QString field;
        QString before; ///< Empty if it was unknown.
        QString after;
    };

    /// How a message stands with one consumer.
    struct Receipt {
        QString text;
        Tone tone = Tone::Neutral;
    };

    struct Message {
        QString title;
        std::vector<Receipt> receipts;
    };

    std::int64_t position = 0;
    std::optional<std::int64_t> delivery;
    QString link; ///< To the delivery.
    QString title;
    QString verdict;
    Tone tone = Tone::Neutral;
    QString times;
    QString source;
    QString reason;
    std::vector<Change> changes;
    std::vector<Message> messages;

    QString asText() const;
};

Story::Change tellChange(const FieldChange& change, const QTimeZone& zone);

/// A record's timeline, newest first.
class TimelineModel : public QAbstractListModel {
    Q_OBJECT
public:
    TimelineModel(const QTimeZone& zone, QObject* parent);

    void present(const RecordDetail& detail, TimelineOrder order);
    const Story& storyAt(int row) const { return stories_.at(static_cast<std::size_t>(row)); }
    QModelIndex indexOf(std::int64_t position) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    Story tell(const TimelineEntry& entry, const RecordDetail& detail) const;
    Story::Receipt tell(const Dispatch& dispatch) const;
    QString timesOf(const TimelineEntry& entry) const;

    QTimeZone zone_;
    std::vector<TimelineEntry> entries_;
    std::vector<Story> stories_;
};

} // namespace paydesk::ui
