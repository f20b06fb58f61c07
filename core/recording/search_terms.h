#pragma once

#include "core/model/aggregate.h"
#include "core/model/fields.h"

#include <set>

namespace paydesk {

// The search index is written with the record. Ids that have an index of their own are left out of it, since each
// term costs a page written at random.

/// Only letters and digits, in lower case and without accents, cut to what the index holds.
std::string foldForSearch(std::string_view text);
/// The folded name, starting at each of its first few words.
std::vector<std::string> rotationsOf(std::string_view name);

/// The name, e-mail address, order, invoice's and receipt's numbers, and each charge's id and card's last four digits.
std::set<std::string> termsOf(const Record& record, const Aggregate& aggregate);
/// What the field's old value was found by. None if the field is not searched.
std::optional<std::vector<std::string>> termsBefore(const FieldChange& change);
/// Those that are in no field, so that no change tells of them. They are only ever added.
std::int64_t countUnshownTerms(const Aggregate& aggregate);

} // namespace paydesk
