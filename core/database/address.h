#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace paydesk {

enum class Engine : std::uint8_t { Sqlite, Postgresql, Mysql };

struct DatabaseAddress {
    Engine engine = Engine::Sqlite;
    std::string name; ///< The file, or the database on a server.
    std::string host;
    int port = 0;
    std::string user;
    std::string password;
    std::map<std::string, std::string> options; ///< From the URL's query: sslmode, ssl_ca and the like.

    /// A file path, relative to `folder`, or a postgresql:// or mysql:// URL. Throws `UsageError`.
    static DatabaseAddress parse(const std::string& text, const std::filesystem::path& folder = {});

    bool isShared() const { return engine != Engine::Sqlite; }
    /// Whether the traffic stays on this machine.
    bool isLocal() const;
    /// With what a remote server must prove unless the URL says otherwise.
    DatabaseAddress withSafeDefaults() const;
    /// The path or URL without the password. `parse` reads it back.
    std::string display() const;
};

} // namespace paydesk
