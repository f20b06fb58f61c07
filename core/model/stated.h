#pragma once

#include "core/model/record.h"

#include <tuple>

namespace paydesk {

/// Where a statement stands among the statements about one provider object.
struct Stamp {
    Instant period{};         ///< Stores speak of old periods too; a later period beats a later time.
    Instant at{};             ///< The provider's time.
    std::int32_t undated = 0; ///< Counts the undated facts that came just after `at`.
    std::int32_t rank = 0;    ///< What can follow what, within one instant.

    auto operator<=>(const Stamp&) const = default;
    bool sameMoment(const Stamp& other) const {
        return period == other.period && at == other.at && undated == other.undated;
    }
};

/// A field and the stamp of the statement that it came from. Without a value it was never stated.
template <class Type> struct Stated {
    std::optional<Type> value;
    Stamp stamp;

    /// Keeps the greatest of all offers, by stamp and then by value. A maximum is the same in any order and under
    /// any repetition, which is what makes the order of deliveries irrelevant.
    void offer(const std::optional<Type>& offered, const Stamp& when) {
        if (offered && (!value || std::tie(when, *offered) > std::tie(stamp, *value))) {
            value = offered;
            stamp = when;
        }
    }

    void offer(const Stated& other) { offer(other.value, other.stamp); }
};

template <class Type> void keepLeast(std::optional<Type>& held, const std::optional<Type>& offered) {
    if (offered && (!held || *offered < *held))
        held = offered;
}

template <class Type> void keepGreatest(std::optional<Type>& held, const std::optional<Type>& offered) {
    if (offered && (!held || *held < *offered))
        held = offered;
}

template <class Type> std::optional<Type> either(const std::optional<Type>& first, const std::optional<Type>& second) {
    return first ? first : second;
}

} // namespace paydesk
