#pragma once

#include "ui/connections/profiles.h"
#include "ui/widgets/dialog.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QListWidget>

namespace paydesk::ui {

/// Adds, tests, changes and removes saved connections.
class ConnectionsDialog : public Dialog {
    Q_OBJECT
public:
    explicit ConnectionsDialog(QWidget* parent);

signals:
    void chosen(const paydesk::ui::Profile& profile, const QString& password);

private:
    QLayout* buildForm();
    void fillList(std::size_t current);
    void edit();
    /// The form's content, or nothing after saying what is wrong with it.
    std::optional<Profile> readForm();
    std::size_t currentRow() const { return static_cast<std::size_t>(list_->currentRow()); }
    void withPassword(const Profile& profile, const std::function<void(const QString&)>& use);
    void test();
    void save(const std::function<void(const Profile&)>& then);
    void store(const Profile& profile);
    void remove();

    std::vector<Profile> profiles_ = loadProfiles();
    QListWidget* list_;
    QLineEdit* name_;
    QLineEdit* address_;
    QLineEdit* password_;
    QCheckBox* keep_;
    QComboBox* color_;
    Banner* news_;
    QPushButton* remove_;
    std::unique_ptr<Lane> lane_;
    Job job_;
};

/// Asks for the password of a login that the database has refused.
class PasswordDialog : public Dialog {
    Q_OBJECT
public:
    PasswordDialog(const Target& target, QWidget* parent);

    QString password() const { return password_->text(); }

private:
    QLineEdit* password_;
};

} // namespace paydesk::ui
