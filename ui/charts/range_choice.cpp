#include "ui/charts/range_choice.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QSettings>

namespace paydesk::ui {

QComboBox* makeRangeChoice(const QString& key, Duration initial) {
    const std::initializer_list<std::pair<QString, Duration>> ranges{
        {Words::tr("Last 2 minutes"), 2min},  {Words::tr("Last 15 minutes"), 15min},
        {Words::tr("Last hour"), 1h},         {Words::tr("Last 6 hours"), 6h},
        {Words::tr("Last 24 hours"), 24h},    {Words::tr("Last 7 days"), 7 * 24h},
        {Words::tr("Last 30 days"), 30 * 24h}};
    QComboBox* choice = makeChoice("range", Words::tr("Time shown"));
    for (const auto& [title, length] : ranges)
        choice->addItem(title, static_cast<int>(length / 1s));
    const QString setting = "range/" + key;
    const int remembered = choice->findData(QSettings().value(setting).toInt());
    choice->setCurrentIndex(remembered >= 0 ? remembered : choice->findData(static_cast<int>(initial / 1s)));
    QObject::connect(choice, &QComboBox::currentIndexChanged, choice,
                     [choice, setting] { QSettings().setValue(setting, choice->currentData()); });
    return choice;
}

Duration rangeOf(const QComboBox& choice) {
    return std::chrono::seconds(choice.currentData().toInt());
}

} // namespace paydesk::ui
