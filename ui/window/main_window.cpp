#include "ui/window/main_window.h"

#include "core/base/errors.h"
#include "ui/connections/connections_dialog.h"
#include "ui/import/import_dialog.h"
#include "ui/widgets/tab_order.h"
#include "ui/widgets/words.h"
#include "ui/window/key_habits.h"
#include "ui/window/pages.h"
#include "ui/window/sidebar.h"

#include <QFileDialog>
#include <QSettings>
#include <QShortcut>

namespace paydesk::ui {

MainWindow::MainWindow(Settings configured)
    : configured_(std::move(configured)), databases_(new QMenu(this)), sidebar_(new Sidebar(databases_)),
      deskPlace_(makeColumn(nullptr)) {
    auto* row = makeRow({sidebar_}, {}, 0);
    row->addLayout(deskPlace_, 1);
    setLayout(row);
    deskPlace_->addStrut(0);
    resize(1280, 720);
    new KeyHabits(this);

    const QSettings settings;
    restoreGeometry(settings.value("geometry").toByteArray());
    page_ = findPage(settings.value("page").toString().toStdString()).value_or(0);

    connect(databases_, &QMenu::aboutToShow, this, &MainWindow::fillDatabaseMenu);
    connect(sidebar_, &Sidebar::pageChosen, this, &MainWindow::goToPage);
    connect(sidebar_, &Sidebar::importWanted, this, &MainWindow::askForFiles);
    new QShortcut(tr("Ctrl+Q"), this, this, &QWidget::close);
    new QShortcut(tr("Ctrl+O"), this, this, &MainWindow::showConnections);
}

Target MainWindow::configuredTarget() const {
    const std::string name = std::filesystem::path(configured_.database.name).filename();
    return {.origin = Origin::Configuration, .name = toQt(name), .settings = configured_};
}

void MainWindow::openConfigured() {
    open(configuredTarget());
}

void MainWindow::openDemo() {
    open({.origin = Origin::Demo, .name = tr("Demo shop"), .settings = {.timezone = configured_.timezone}});
}

void MainWindow::openProfile(const Profile& profile, const QString& password) {
    const auto openWith = [this, profile](const QString& known) {
        try {
            open(targetOf(profile, known, configured_));
        } catch (const UsageError&) {
            // The settings file was edited by hand. The dialog says what is wrong with the address.
            showConnections();
        }
    };
    if (!profile.usesKeychain || !password.isEmpty()) {
        openWith(password);
        return;
    }
    keychain::read(profile, this, [this, openWith, opening = ++openings_](const QString& known) {
        // A keychain that answers late must not switch away from a database chosen since.
        if (opening == openings_)
            openWith(known);
    });
}

void MainWindow::open(Target target) {
    ++openings_;
    desk_.reset();
    askedForPassword_ = !target.settings.database.password.empty();
    setWindowTitle(tr("%1 – Paydesk").arg(target.name));
    workspace_ = std::make_unique<Workspace>(std::move(target));
    desk_ = std::make_unique<Desk>(*workspace_, page_);
    deskPlace_->addWidget(desk_.get());

    connect(workspace_.get(), &Workspace::changed, this, &MainWindow::showWorkspace);
    connect(workspace_.get(), &Workspace::healthChanged, this, [this] { sidebar_->showWorkspace(*workspace_); });
    connect(desk_.get(), &Desk::pageChanged, this, [this](int page) {
        page_ = page;
        sidebar_->showPage(page);
    });
    // Queued, since it destroys the button that asked for it.
    connect(desk_.get(), &Desk::demoWanted, this, &MainWindow::openDemo, Qt::QueuedConnection);
    connect(desk_.get(), &Desk::importWanted, this, &MainWindow::askForFiles);
    connect(desk_.get(), &Desk::connectionsWanted, this, &MainWindow::showConnections);
    connect(desk_.get(), &Desk::passwordWanted, this, &MainWindow::askForPassword);
    sidebar_->showPage(page_);
    showWorkspace();
}

void MainWindow::showWorkspace() {
    sidebar_->showWorkspace(*workspace_);
    if (link_ && workspace_->isOpen())
        follow(RecordLink{*link_});
    const auto& failure = workspace_->failure();
    if (failure && failure->trouble == Trouble::Denied && workspace_->target().settings.database.isShared() &&
        !askedForPassword_)
        askForPassword();
}

void MainWindow::goToPage(int page) {
    page_ = page;
    if (desk_)
        desk_->goToPage(page);
}

void MainWindow::follow(const RecordLink& link) {
    link_ = link;
    if (workspace_ && workspace_->isOpen()) {
        link_.reset();
        desk_->follow(link);
    }
}

void MainWindow::fillDatabaseMenu() {
    databases_->clear();
    databases_->addAction(icon("database"), plainCaption(configuredTarget().name), this, &MainWindow::openConfigured);
    for (const Profile& profile : loadProfiles())
        databases_->addAction(swatch(profile.color), plainCaption(profile.name), this,
                              [this, profile] { openProfile(profile); });
    databases_->addAction(icon("shop"), tr("Demo shop"), this, &MainWindow::openDemo);
    databases_->addSeparator();
    databases_->addAction(icon("hdd-network"), tr("Connections…\tCtrl+O"), this, &MainWindow::showConnections);
}

void MainWindow::askForFiles() {
    if (!desk_)
        return;
    auto* dialog = new QFileDialog(desk_.get(), tr("Import provider JSON"), {},
                                   tr("JSON (*.json *.jsonl *.ndjson);;All files (*)"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& files) {
        (new ImportDialog(workspace_->listLane(), files, desk_.get()))->open();
    });
    dialog->open();
}

void MainWindow::askForPassword() {
    askedForPassword_ = true;
    auto* dialog = new PasswordDialog(workspace_->target(), this);
    connect(dialog, &QDialog::accepted, this, [this, dialog, target = workspace_->target()]() mutable {
        target.settings.database.password = dialog->password().toStdString();
        open(target);
    });
    dialog->open();
}

void MainWindow::showConnections() {
    auto* dialog = new ConnectionsDialog(this);
    connect(dialog, &ConnectionsDialog::chosen, this, &MainWindow::openProfile);
    dialog->open();
}

bool MainWindow::focusNextPrevChild(bool next) {
    return stepFocus(*this, next);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("page", toQt(allPages()[static_cast<std::size_t>(page_)].name));
    if (workspace_ && workspace_->target().origin != Origin::Demo)
        rememberLastProfile(workspace_->target().origin == Origin::Profile ? workspace_->target().name : QString());
    QWidget::closeEvent(event);
}

} // namespace paydesk::ui
