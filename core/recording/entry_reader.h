#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace paydesk {

inline constexpr std::size_t largestEntryBytes = 4U << 20U;

struct RawEntry {
    std::int64_t line = 0;
    std::string text;
    std::string
        error; ///< Empty if `text` has the outline of a JSON object, or of a signed text in one of Apple's lists.
};

/// Cuts a stream into the objects that it holds, in bounded memory: one after another, in arrays, or in the
/// providers' lists. After a broken entry it finds the start of the next.
class EntryReader {
public:
    /// `read` gives the next piece of UTF-8, and nothing at the end.
    explicit EntryReader(std::function<std::string()> read) : read_(std::move(read)) {}

    std::optional<RawEntry> next();

private:
    enum class Ending : std::uint8_t { Closed, ListBegins, Broken, TooLarge };

    /// The byte `ahead` places after the position, or -1 at the end.
    int peek(std::size_t ahead = 0);
    void advance(std::size_t count);
    /// Measures the entry at the position.
    Ending scanEntry(std::size_t& length);
    Ending scanObject(std::size_t& length);
    bool isAtSignedText();
    Ending scanSignedText(std::size_t& length);
    void skipRestOfList();
    void skipToNextEntry(std::size_t column);
    std::size_t column() const { return consumed_ + position_ - lineStart_; }

    std::function<std::string()> read_;
    std::string buffer_;
    std::size_t position_ = 0;
    std::size_t consumed_ = 0;
    std::size_t lineStart_ = 0;
    std::int64_t line_ = 1;
    std::string open_; ///< '[' for each array around the position, and 'L' for each list.
};

} // namespace paydesk
