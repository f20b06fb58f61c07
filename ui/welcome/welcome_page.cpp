#include "ui/welcome/welcome_page.h"

#include "ui/widgets/controls.h"
#include "ui/workspace/workspace.h"

namespace paydesk::ui {
namespace {

QWidget* makeCard(const QString& title, const QString& text, QPushButton* button) {
    auto* card = new QFrame;
    card->setObjectName("card");
    card->setFixedWidth(244);
    auto* column = makeColumn(card, padding(space::large, space::large), space::small);
    column->addWidget(makeLabel(title, TextLook::Heading));
    column->addWidget(makeParagraph(text, TextLook::Muted));
    column->addStretch();
    column->addSpacing(space::small);
    column->addWidget(button);
    return card;
}

} // namespace

WelcomePage::WelcomePage(const Workspace& workspace) {
    setObjectName("welcome");
    QPushButton* demo = makeButton("startDemo", tr("Open the demo"), ButtonLook::Primary);
    QPushButton* files = makeButton("startImport", tr("Choose files…"));
    QPushButton* connections = makeButton("startConnection", tr("Connect…"));
    setFocusProxy(demo);
    connect(demo, &QPushButton::clicked, this, &WelcomePage::demoWanted);
    connect(files, &QPushButton::clicked, this, &WelcomePage::importWanted);
    connect(connections, &QPushButton::clicked, this, &WelcomePage::connectionsWanted);
    connect(&workspace, &Workspace::changed, this, [&workspace, files] { workspace.allow(*files, Role::Service); });

    auto* cards = new QWidget;
    cards->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Maximum);
    cards->setLayout(makeRow(
        {makeCard(tr("Look around"),
                  tr("A made-up shop with refunds, disputes and late events. It leaves your database alone."), demo),
         makeCard(tr("Import history"),
                  tr("Record Stripe events or objects that you have saved as JSON or JSON Lines files."), files),
         makeCard(tr("Join your team"),
                  tr("Open the PostgreSQL or MariaDB database that your team already works with."), connections)},
        padding(0, space::large), space::large));

    auto* column = makeColumn(this, padding(space::huge, space::huge), space::small);
    column->addStretch(2);
    column->addWidget(makeLabel(tr("Welcome to Paydesk"), TextLook::Title), 0, Qt::AlignHCenter);
    column->addWidget(makeLabel(tr("Nothing is recorded in this database yet."), TextLook::Muted), 0, Qt::AlignHCenter);
    column->addWidget(cards, 0, Qt::AlignHCenter);
    column->addWidget(
        makeLabel(tr("Or run “paydesk serve” and point a webhook at it. Payments appear here as they arrive."),
                  TextLook::Muted),
        0, Qt::AlignHCenter);
    column->addWidget(makeLabel(tr("With a provider's API key configured, a backfill under Runs loads its history."),
                                TextLook::Muted),
                      0, Qt::AlignHCenter);
    column->addStretch(3);
}

} // namespace paydesk::ui
