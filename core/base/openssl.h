#pragma once

#include <memory>
#include <string>

// What every use of OpenSSL's C interface needs.
namespace paydesk {

template <auto release> struct Releaser {
    template <class Type> void operator()(Type* object) const { release(object); }
};

template <class Type, auto release> using Owned = std::unique_ptr<Type, Releaser<release>>;

inline const unsigned char* bytesOf(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

inline unsigned char* bufferOf(std::string& text) {
    return reinterpret_cast<unsigned char*>(text.data());
}

template <class Type> std::string derOf(const Type* object, int (*encode)(const Type*, unsigned char**)) {
    std::string der(static_cast<std::size_t>(encode(object, nullptr)), '\0');
    unsigned char* cursor = bufferOf(der);
    encode(object, &cursor);
    return der;
}

} // namespace paydesk
