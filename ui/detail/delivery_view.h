#pragma once

#include "core/recording/detail.h"
#include "ui/detail/payload_model.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/page.h"

#include <QTimeZone>
#include <QTreeView>

namespace paydesk::ui {

class FactList;

struct Payload {
    std::optional<std::string> text;
    PayloadTree tree;
};

/// One delivery: what became of it, and what the provider sent.
class DeliveryView : public QWidget {
    Q_OBJECT
public:
    explicit DeliveryView(const QTimeZone& zone);

    void present(const DeliveryInfo& delivery);
    void present(Payload payload);

signals:
    void linkFollowed(const paydesk::ui::Subject& subject);
    void closeWanted();

private:
    void setUpTree();
    void showFacts(const DeliveryInfo& delivery);

    QTimeZone zone_;
    std::optional<DeliveryInfo> shown_;
    std::string payload_;
    QLabel* type_;
    Pill* verdict_;
    QLabel* reason_;
    QPushButton* record_;
    QPushButton* copy_;
    FactList* facts_;
    PayloadModel* model_;
    QTreeView* tree_;
    QLabel* noPayload_;
};

} // namespace paydesk::ui
