#pragma once

#include "ui/widgets/page.h"

#include <QSplitter>

namespace paydesk::ui {

class DetailPane;
class Workspace;

/// A page whose rows open their record or delivery beside it.
class DetailPage : public Page {
    Q_OBJECT
public:
    void refresh() override;
    void present(const Subject& subject) override;
    bool isLoaded() const override;

protected:
    explicit DetailPage(Workspace& workspace);

    Workspace& workspace() const { return workspace_; }
    /// For the page to lay out. Call it once.
    QSplitter* besideDetail(QWidget* content);
    void choose(const Subject& subject);
    virtual void closeDetail();
    virtual void followFromDetail(const Subject& subject) { emit linkFollowed(subject); }

private:
    Workspace& workspace_;
    DetailPane* detail_;
};

} // namespace paydesk::ui
