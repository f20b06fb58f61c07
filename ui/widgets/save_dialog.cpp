#include "ui/widgets/save_dialog.h"

#include "ui/widgets/words.h"

#include <QDate>
#include <QFileDialog>

namespace paydesk::ui {

void askWhereToSave(QWidget* parent, const QString& title, const QString& stem, const QString& suffix,
                    const std::function<void(const QString& path)>& save) {
    auto* dialog = new QFileDialog(parent, title, {}, Words::tr("%1 files (*.%2)").arg(suffix.toUpper(), suffix));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(QString("%1-%2.%3").arg(stem, QDate::currentDate().toString(Qt::ISODate), suffix));
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, save);
    dialog->open();
}

} // namespace paydesk::ui
