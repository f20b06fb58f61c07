#pragma once

#include "ui/connections/profiles.h"
#include "ui/window/desk.h"
#include "ui/workspace/workspace.h"

class QMenu;
class QVBoxLayout;

namespace paydesk::ui {

class Sidebar;

/// The sidebar beside the desk of whichever database is open. Nothing is opened until one of the `open` calls.
class MainWindow : public QWidget {
    Q_OBJECT
public:
    explicit MainWindow(Settings configured);

    void openConfigured();
    void openDemo();
    /// Without a password it looks in the keychain, and asks if the database then refuses.
    void openProfile(const Profile& profile, const QString& password = {});

    void goToPage(int page);
    void follow(const RecordLink& link);

    bool isLoaded() const { return desk_ && desk_->isLoaded(); }
    std::optional<Failure> failure() const { return workspace_ ? workspace_->failure() : std::nullopt; }

protected:
    /// Null until a database is opened.
    Workspace* workspace() const { return workspace_.get(); }
    void closeEvent(QCloseEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    void open(Target target);
    void showWorkspace();
    void fillDatabaseMenu();
    void askForFiles();
    void askForPassword();
    void showConnections();
    Target configuredTarget() const;

    Settings configured_;
    QMenu* databases_;
    Sidebar* sidebar_;
    QVBoxLayout* deskPlace_;
    int page_ = 0;
    std::optional<RecordLink> link_; ///< Waits for a database to open.
    bool askedForPassword_ = false;
    int openings_ = 0;
    // The desk refers to the workspace, so it is declared later and goes first.
    std::unique_ptr<Workspace> workspace_;
    std::unique_ptr<Desk> desk_;
};

} // namespace paydesk::ui
