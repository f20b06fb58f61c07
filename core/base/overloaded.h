#pragma once

namespace paydesk {

template <class... Calls> struct Overloaded : Calls... {
    using Calls::operator()...;
};

template <class... Calls> Overloaded(Calls...) -> Overloaded<Calls...>;

} // namespace paydesk
