#pragma once

#include "core/base/json.h"

#include <chrono>

namespace paydesk::cli {

/// To standard output. Throws if that fails, so that a full disk never leaves a short file unnoticed.
void print(std::string_view text);
/// Made harmless, with a line end.
void printLine(std::string_view line);
void printJson(const json::value& value);
void finishPrinting();

/// One line to standard error.
void complain(std::string_view message) noexcept;

/// With control characters replaced, so that somebody else's text cannot steer the terminal.
std::string harmless(std::string_view text);

/// A JSON line, or aligned names and values.
void printSummary(const json::object& summary, bool asJson);

/// Prints rows in aligned columns as they come. The widths are those of the first few hundred.
class TablePrinter {
public:
    struct Heading {
        std::string title;
        bool alignsRight = false;
    };

    explicit TablePrinter(std::vector<Heading> headings);

    void add(const std::vector<std::string>& cells);
    void finish();

private:
    void printRow(const std::vector<std::string>& cells) const;

    std::vector<Heading> headings_;
    std::vector<std::size_t> widths_;
    std::vector<std::vector<std::string>> held_;
    bool isStreaming_ = false;
};

/// A line on standard error that is rewritten on a terminal, and repeated now and then in a log.
class ProgressLine {
public:
    void show(std::string_view text);
    void clear();

private:
    std::chrono::steady_clock::time_point shownAt_ = std::chrono::steady_clock::now();
    bool isShown_ = false;
};

} // namespace paydesk::cli
