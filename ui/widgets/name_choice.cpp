#include "ui/widgets/name_choice.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/words.h"

#include <QComboBox>

#include <algorithm>

namespace paydesk::ui {
namespace {

void tint(QComboBox& choice) {
    setStyleFlag(&choice, "active", choice.currentIndex() > 0);
}

} // namespace

QComboBox* makeNameChoice(const QString& name, const QString& purpose, std::span<const std::string_view> names) {
    QComboBox* choice = makeChoice(name, purpose);
    choice->addItem(Words::tr("Any %1").arg(purpose.toLower()));
    for (const std::string_view each : names)
        choice->addItem(titleOf(each), toQt(each));
    QObject::connect(choice, &QComboBox::currentIndexChanged, choice, [choice] { tint(*choice); });
    return choice;
}

std::optional<std::string> nameIn(const QComboBox& choice) {
    return choice.currentIndex() > 0 ? std::optional(choice.currentData().toString().toStdString()) : std::nullopt;
}

void chooseName(QComboBox& choice, const std::optional<std::string>& name) {
    choice.setCurrentIndex(name ? std::max(0, choice.findData(toQt(*name))) : 0);
    // The caller may have blocked the signal.
    tint(choice);
}

QComboBox* makeProviderChoice(const QString& name) {
    return makeNameChoice(name, Words::tr("Provider"), namesOf(Provider{}));
}

std::optional<Provider> providerIn(const QComboBox& choice) {
    return fromName<Provider>(nameIn(choice).value_or(""));
}

} // namespace paydesk::ui
