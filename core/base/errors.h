#pragma once

#include <stdexcept>

namespace paydesk {

/// Wrong usage or configuration. The message is written for the user.
class UsageError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Input that cannot be understood. The message names the cause and holds no secret.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Input past the limit of nesting.
class TooDeepError : public InputError {
public:
    using InputError::InputError;
};

} // namespace paydesk
