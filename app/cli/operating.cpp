#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/control/requests.h"
#include "core/control/roles.h"
#include "core/model/lang.h"
#include "core/support/notes.h"

namespace paydesk::cli {
namespace {

template <Action action> Exit onRecord(Invocation& call) {
    return submitAndPrint(call, {action, toString(call.record())});
}

template <Action action> Exit onConsumer(Invocation& call) {
    return submitAndPrint(call, {action, call.arguments().front()});
}

template <Action action> Exit onDeadLetters(Invocation& call) {
    const std::int64_t number = call.count("number").value_or(0);
    if (call.flag("all") == (number > 0))
        throw UsageError(
            Lang::tr("give either --all or --number N; \"paydesk list queue --status dead\" shows the numbers"));
    return submitAndPrint(call, {action, call.arguments().front(), number});
}

Exit release(Invocation& call) {
    const auto token = call.count("token");
    if (!token)
        throw UsageError(Lang::tr("--token is needed; \"paydesk list leases --json\" shows it"));
    return submitAndPrint(call, {Action::ReleaseLease, call.arguments().front(), *token});
}

Exit note(Invocation& call) {
    addNote(call.database(), call.record(), call.arguments().at(2));
    return Exit::Done;
}

Exit grant(Invocation& call) {
    const auto given = call.arguments();
    const Role role = fromName<Role>(given[0]).value_or(Role::Service);
    grantRole(call.database(), role, given[1]);
    printSummary({{"login", given[1]}, {"role", nameOf(role)}}, call.flag("json"));
    return Exit::Done;
}

} // namespace

std::vector<Command> operatingCommands() {
    const std::vector<Option> deadLetterOptions{
        {"number", "N", Lang::tr("One dead letter")}, {"all", "", Lang::tr("All of the consumer's")}, reasonOption()};
    return {
        {"pause", "CONSUMER", Lang::tr("Hold back a consumer's messages"), {reasonOption()}, onConsumer<Action::Pause>},
        {"resume",
         "CONSUMER",
         Lang::tr("Send a paused consumer its messages again"),
         {reasonOption()},
         onConsumer<Action::Resume>},
        {"retry", "CONSUMER", Lang::tr("Try dead letters again"), deadLetterOptions, onDeadLetters<Action::RetryDead>},
        {"skip", "CONSUMER", Lang::tr("Give up on dead letters, so that their records' later messages go out"),
         deadLetterOptions, onDeadLetters<Action::SkipDead>},
        {"forget",
         "CONSUMER",
         Lang::tr("Drop the queue of a consumer that has left the configuration"),
         {reasonOption()},
         onConsumer<Action::Forget>},
        {"note", "PROVIDER ID TEXT", Lang::tr("Add a note to a record"), {kindOption()}, note},
        {"archive",
         "PROVIDER ID",
         Lang::tr("Hide a payment or subscription and silence its messages"),
         {reasonOption(), kindOption()},
         onRecord<Action::Archive>},
        {"restore",
         "PROVIDER ID",
         Lang::tr("Bring back an archived record"),
         {reasonOption(), kindOption()},
         onRecord<Action::Restore>},
        {"release",
         "RESOURCE",
         Lang::tr("End a lease, so that its holder can no longer write"),
         {{"token", "N", Lang::tr("The lease's token (required)")}, reasonOption()},
         release},
        {"grant",
         "ROLE LOGIN",
         Lang::tr(
             "Make a database login support or operator\n\nThe login must exist. On MariaDB it is NAME, for NAME@%, or NAME@HOST."),
         {},
         grant},
    };
}

} // namespace paydesk::cli
