#pragma once

#include <QHostAddress>

namespace paydesk {

inline bool isLoopback(const QString& host) {
    return host == "localhost" || QHostAddress(host).isLoopback();
}

} // namespace paydesk
