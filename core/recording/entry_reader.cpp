#include "core/recording/entry_reader.h"

#include "core/base/json.h"
#include "core/model/lang.h"
#include "core/model/names.h"

#include <utility>

namespace paydesk {
namespace {

bool isSpace(int byte) {
    return isOneOf(byte, ' ', '\t', '\r', '\n');
}

/// The members in which the providers' APIs return lists.
bool isListName(std::string_view name) {
    return isOneOf(name, "data", "notificationHistory", "lastTransactions", "signedTransactions", "orders");
}

/// Follows strings and brackets, and nothing else of JSON.
struct Outline {
    std::size_t depth = 0;
    bool inString = false;
    bool escaped = false;
    int lastMark = 0; ///< The last byte outside strings and spaces.

    void take(int byte) {
        if (inString) {
            inString = escaped || byte != '"';
            escaped = !escaped && byte == '\\';
        } else if (!isSpace(byte)) {
            inString = byte == '"';
            if (isOneOf(byte, '{', '['))
                ++depth;
            else if (isOneOf(byte, '}', ']'))
                --depth;
            lastMark = byte;
        }
    }
};

} // namespace

int EntryReader::peek(std::size_t ahead) {
    while (position_ + ahead >= buffer_.size()) {
        const std::string more = read_();
        if (more.empty())
            return -1;
        buffer_.erase(0, position_).append(more);
        consumed_ += std::exchange(position_, 0);
    }
    return static_cast<unsigned char>(buffer_[position_ + ahead]);
}

void EntryReader::advance(std::size_t count) {
    const std::string_view passed = std::string_view(buffer_).substr(position_, count);
    for (std::size_t at = 0; (at = passed.find('\n', at)) != std::string_view::npos; ++at) {
        ++line_;
        lineStart_ = consumed_ + position_ + at + 1;
    }
    position_ += count;
}

EntryReader::Ending EntryReader::scanObject(std::size_t& length) {
    Outline outline;
    std::size_t lastString = 0;
    std::size_t lastStringEnd = 0;
    int previous = 0;
    for (length = 0; length < largestEntryBytes; ++length) {
        const int byte = peek(length);
        if (byte < 0 || (outline.inString && byte == '\n'))
            return Ending::Broken;
        // In a file of lines or of indented objects, a brace in the first column starts the next entry. Stopping
        // here keeps the work linear when many lines are cut short.
        if (byte == '{' && previous == '\n' &&
            (outline.depth > deepestJson || !isOneOf(outline.lastMark, ':', '[', ',')))
            return Ending::Broken;
        const bool wasInString = outline.inString;
        outline.take(previous = byte);
        if (wasInString != outline.inString)
            (wasInString ? lastStringEnd : lastString) = length;
        const bool opensData =
            byte == '[' && !outline.inString && outline.depth == 2 &&
            isListName(std::string_view(buffer_).substr(position_ + lastString + 1, lastStringEnd - lastString - 1));
        if (opensData || outline.depth == 0) {
            ++length;
            return opensData ? Ending::ListBegins : Ending::Closed;
        }
    }
    return Ending::TooLarge;
}

bool EntryReader::isAtSignedText() {
    // A JWS begins with the base64 of a brace and a quote.
    return open_.ends_with('L') && peek() == '"' && peek(1) == 'e' && peek(2) == 'y';
}

EntryReader::Ending EntryReader::scanSignedText(std::size_t& length) {
    for (length = 1; length < largestEntryBytes;) {
        const int byte = peek(length++);
        if (isOneOf(byte, '"', '\n', -1))
            return byte == '"' ? Ending::Closed : Ending::Broken;
    }
    return Ending::TooLarge;
}

EntryReader::Ending EntryReader::scanEntry(std::size_t& length) {
    if (peek() == '{')
        return scanObject(length);
    return isAtSignedText() ? scanSignedText(length) : Ending::Broken;
}

void EntryReader::skipRestOfList() {
    for (Outline outline{.depth = 1}; outline.depth > 0 && peek() >= 0 && !(peek() == '{' && column() == 0); advance(1))
        outline.take(peek());
}

void EntryReader::skipToNextEntry(std::size_t entryColumn) {
    bool lineIsBlank = false;
    bool hasMoved = false;
    for (int byte = 0; (byte = peek()) >= 0; advance(1)) {
        if (hasMoved && isAtSignedText())
            return;
        hasMoved = true;
        if (lineIsBlank && (byte == '{' ? column() <= entryColumn
                                        : isOneOf(byte, '[', ']') && column() < std::max<std::size_t>(entryColumn, 1)))
            return;
        lineIsBlank = byte == '\n' || (lineIsBlank && isSpace(byte));
    }
}

std::optional<RawEntry> EntryReader::next() {
    for (int byte = 0; (byte = peek()) >= 0;) {
        RawEntry entry{.line = line_};
        std::size_t length = 1;
        if (isSpace(byte) || byte == ',') {
            advance(1);
        } else if (byte == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
            // Files that were joined keep their byte order marks.
            advance(3);
        } else if (byte == '[' && open_.size() < deepestJson) {
            open_ += '[';
            advance(1);
        } else if (byte == ']' && !open_.empty()) {
            advance(1);
            if (open_.back() == 'L')
                skipRestOfList();
            open_.pop_back();
        } else if (const Ending ending = scanEntry(length);
                   ending == Ending::ListBegins && open_.size() < deepestJson) {
            open_ += 'L';
            advance(length);
        } else if (ending == Ending::Closed) {
            entry.text = buffer_.substr(position_, length);
            advance(length);
            return entry;
        } else {
            entry.error = ending == Ending::TooLarge
                              ? Lang::tr("the entry is larger than {} MiB", largestEntryBytes >> 20U)
                          : byte == '{' ? Lang::tr("the object is cut short, or has an unclosed quote or bracket")
                                        : Lang::tr("expected a JSON object here");
            skipToNextEntry(column());
            if (peek() < 0)
                open_.clear();
            return entry;
        }
    }
    if (open_.empty())
        return std::nullopt;
    open_.clear();
    return RawEntry{.line = line_, .error = Lang::tr("the file ends inside an array, so it may be cut short")};
}

} // namespace paydesk
