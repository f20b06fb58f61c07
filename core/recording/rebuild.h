#pragma once

#include "core/database/connection.h"
#include "core/model/decide.h"

namespace paydesk {

/// A record beside what today's parser and `decide` make of its journal, from nothing.
struct Rebuilding {
    View stored; ///< As its rows are.
    View rebuilt;
    std::string stateProblem;         ///< If its stored state is unreadable, or does not give its rows.
    std::string failure;              ///< If its journal is unreadable.
    std::optional<Decision> decision; ///< None if it is right as it is.
};

enum class Deciding : std::uint8_t { WhereWrong, Always };

/// For those of the records that have a row and own their state. It writes nothing.
std::vector<Rebuilding> planRebuilds(Connection& database, const std::vector<RecordKey>& keys, bool announce,
                                     Deciding deciding = Deciding::WhereWrong);

} // namespace paydesk
