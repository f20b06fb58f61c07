#include "ui/connections/connections_dialog.h"

#include "core/base/errors.h"
#include "core/control/roles.h"
#include "core/database/schema.h"
#include "ui/widgets/words.h"

#include <QDir>
#include <QFormLayout>

namespace paydesk::ui {
namespace {

QLineEdit* makeExampleField(const QString& name, const QString& example, QLineEdit::EchoMode echo = QLineEdit::Normal) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(example);
    field->setEchoMode(echo);
    return field;
}

QComboBox* makeColorChoice() {
    QComboBox* choice = makeChoice("color", Words::tr("Colour"));
    const std::initializer_list<std::pair<QString, QString>> named{
        {Words::tr("Blue"), "#2f7de1"}, {Words::tr("Green"), "#1f9d5b"},  {Words::tr("Amber"), "#e09112"},
        {Words::tr("Red"), "#dc3545"},  {Words::tr("Purple"), "#9b51e0"},
    };
    for (const auto& [title, code] : named)
        choice->addItem(swatch(QColor(code)), title, code);
    return choice;
}

} // namespace

ConnectionsDialog::ConnectionsDialog(QWidget* parent)
    : Dialog(parent), list_(new QListWidget), name_(makeExampleField("name", tr("Production"))),
      address_(makeExampleField("address", tr("postgresql://user@host:5432/paydesk"))),
      password_(makeExampleField("password", {}, QLineEdit::Password)),
      keep_(new QCheckBox(tr("Keep the password in the system keychain"))), color_(makeColorChoice()),
      news_(new Banner("connectionNews")), remove_(makeButton("remove", tr("Remove"))) {
    setWindowTitle(tr("Connections"));
    keep_->setObjectName("keepPassword");
    list_->setObjectName("profiles");
    list_->setAccessibleName(tr("Saved connections"));
    list_->setFixedSize(190, 196);
    list_->setIconSize({space::large, space::large});
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    QPushButton* test = makeButton("test", tr("Test"));
    QPushButton* close = makeButton("close", tr("Close"));
    QPushButton* keep = makeButton("save", tr("Save"));
    QPushButton* open = makeButton("connect", tr("Save and connect"), ButtonLook::Primary);
    open->setDefault(true);

    auto* middle = makeRow({list_}, {}, space::huge);
    middle->addLayout(buildForm(), 1);
    auto* column = makeDialogColumn(this, 720);
    column->addWidget(makeLabel(tr("Connections"), TextLook::Heading));
    column->addLayout(middle);
    column->addWidget(news_);
    column->addLayout(makeRow({remove_, nullptr, close, test, keep, open}));

    connect(list_, &QListWidget::currentRowChanged, this, &ConnectionsDialog::edit);
    connect(test, &QPushButton::clicked, this, &ConnectionsDialog::test);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    connect(remove_, &QPushButton::clicked, this, &ConnectionsDialog::remove);
    connect(keep, &QPushButton::clicked, this,
            [this] { save([this](const Profile&) { news_->present(Tone::Good, tr("Saved.")); }); });
    connect(open, &QPushButton::clicked, this, [this] {
        save([this](const Profile& profile) {
            emit chosen(profile, password_->text());
            accept();
        });
    });
    fillList(0);
    edit();
    name_->setFocus();
}

QLayout* ConnectionsDialog::buildForm() {
    auto* form = new QFormLayout;
    form->setHorizontalSpacing(space::medium);
    form->setVerticalSpacing(space::small);
    form->addRow(tr("&Name"), name_);
    form->addRow(tr("&Address"), address_);
    form->addRow(QString(),
                 makeLabel(tr("A postgresql:// or mysql:// URL, or the path of an SQLite file."), TextLook::Caption));
    form->addRow(tr("&Password"), password_);
    form->addRow(QString(), keep_);
    form->addRow(tr("&Colour"), color_);
    return form;
}

void ConnectionsDialog::fillList(std::size_t current) {
    const QSignalBlocker quiet(list_);
    list_->clear();
    for (const Profile& profile : profiles_)
        list_->addItem(new QListWidgetItem(swatch(profile.color), profile.name));
    list_->addItem(new QListWidgetItem(icon("plus-lg"), tr("New connection")));
    list_->setCurrentRow(static_cast<int>(current));
    remove_->setEnabled(current < profiles_.size());
}

void ConnectionsDialog::edit() {
    const bool isSaved = currentRow() < profiles_.size();
    const Profile profile = isSaved ? profiles_[currentRow()] : Profile{};
    job_.cancel();
    name_->setText(profile.name);
    address_->setText(profile.address);
    password_->clear();
    password_->setPlaceholderText(profile.usesKeychain ? tr("In the keychain") : tr("Asked for when needed"));
    keep_->setChecked(profile.usesKeychain);
    color_->setCurrentIndex(std::max(0, color_->findData(profile.color.name())));
    remove_->setEnabled(isSaved);
    news_->hide();
}

std::optional<Profile> ConnectionsDialog::readForm() {
    try {
        const auto address =
            DatabaseAddress::parse(address_->text().trimmed().toStdString(), QDir::homePath().toStdString());
        // A password pasted as part of the URL moves to its own field.
        if (!address.password.empty())
            password_->setText(toQt(address.password));
        address_->setText(toQt(address.display()));
        if (name_->text().trimmed().isEmpty())
            name_->setText(toQt(std::filesystem::path(address.name).filename().string()));
        return Profile{name_->text().trimmed(), address_->text(), QColor(color_->currentData().toString()),
                       keep_->isChecked() && address.isShared()};
    } catch (const UsageError& error) {
        news_->present(Tone::Bad, tr("The address is not usable: %1.").arg(toQt(error.what())));
        return std::nullopt;
    }
}

void ConnectionsDialog::withPassword(const Profile& profile, const std::function<void(const QString&)>& use) {
    if (profile.usesKeychain && password_->text().isEmpty())
        keychain::read(profile, this, use);
    else
        use(password_->text());
}

void ConnectionsDialog::test() {
    const auto profile = readForm();
    if (!profile)
        return;
    news_->present(Tone::Info, tr("Connecting…"));
    withPassword(*profile, [this, profile = *profile](const QString& password) {
        lane_ = std::make_unique<Lane>(targetOf(profile, password, {}));
        job_ = lane_->run(
            [](Connection& database, const Reply&) {
                requireCurrentSchema(database);
                return currentLogin(database);
            },
            [this](const Login& login) {
                news_->present(
                    Tone::Good,
                    tr("Connected as %1, with the %2 role.").arg(toQt(login.name), toQt(nameOf(login.role))));
            },
            [this](const Failure& failure) { news_->present(Tone::Bad, failure.text); });
    });
}

void ConnectionsDialog::save(const std::function<void(const Profile&)>& then) {
    const auto profile = readForm();
    if (!profile)
        return;
    const auto namesake = std::ranges::find(profiles_, profile->name, &Profile::name);
    if (namesake != profiles_.end() && namesake - profiles_.begin() != list_->currentRow()) {
        news_->present(Tone::Bad, tr("Another connection already has this name."));
        return;
    }
    store(*profile);
    if (!profile->usesKeychain || password_->text().isEmpty()) {
        then(*profile);
        return;
    }
    news_->present(Tone::Info, tr("Waiting for the keychain…"));
    keychain::write(*profile, password_->text(), this, [this, then, profile = *profile](const QString& error) {
        if (error.isEmpty()) {
            then(profile);
            return;
        }
        keep_->setChecked(false);
        news_->present(Tone::Warning,
                       tr("The keychain did not take the password (%1). Connect without it, and the password is "
                          "asked for each time.")
                           .arg(error));
    });
}

void ConnectionsDialog::store(const Profile& profile) {
    if (currentRow() == profiles_.size())
        profiles_.emplace_back();
    const Profile was = std::exchange(profiles_.at(currentRow()), profile);
    if (was.usesKeychain && (!profile.usesKeychain || was.address != profile.address))
        keychain::forget(was);
    saveProfiles(profiles_);
    fillList(currentRow());
}

void ConnectionsDialog::remove() {
    if (profiles_.at(currentRow()).usesKeychain)
        keychain::forget(profiles_.at(currentRow()));
    profiles_.erase(profiles_.begin() + list_->currentRow());
    saveProfiles(profiles_);
    fillList(0);
    edit();
}

PasswordDialog::PasswordDialog(const Target& target, QWidget* parent)
    : Dialog(parent), password_(makeExampleField("password", tr("Password"), QLineEdit::Password)) {
    setWindowTitle(tr("Sign in"));
    password_->setAccessibleName(tr("Password"));
    QPushButton* cancel = makeButton("cancel", tr("Cancel"));
    QPushButton* confirm = makeButton("confirm", tr("Sign in"), ButtonLook::Primary);
    confirm->setDefault(true);
    confirm->setEnabled(false);
    auto* column = makeDialogColumn(this, 420);
    column->addWidget(makeParagraph(tr("Sign in to %1").arg(target.name), TextLook::Heading));
    column->addWidget(makeParagraph(toQt(target.settings.database.display()), TextLook::Muted));
    column->addWidget(password_);
    column->addLayout(makeRow({nullptr, cancel, confirm}));
    connect(password_, &QLineEdit::textChanged, confirm,
            [confirm](const QString& text) { confirm->setEnabled(!text.isEmpty()); });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(confirm, &QPushButton::clicked, this, &QDialog::accept);
}

} // namespace paydesk::ui
