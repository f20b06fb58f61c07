#pragma once

#include <string>
#include <string_view>

namespace paydesk {

std::string sha256(std::string_view bytes);
/// Of `prefix` followed by `body`.
std::string hmacSha256(std::string_view key, std::string_view prefix, std::string_view body);
bool equalInConstantTime(std::string_view one, std::string_view other);

std::string toHex(std::string_view bytes);

} // namespace paydesk
