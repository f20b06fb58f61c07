#include "app/cli/terminal.h"

#include "core/model/lang.h"

#include <QString>
#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

namespace paydesk::cli {
namespace {

[[noreturn]] void failToPrint() {
    throw std::system_error(errno, std::generic_category(), Lang::tr("cannot write to standard output"));
}

std::size_t widthOf(const std::string& text) {
    return static_cast<std::size_t>(QString::fromStdString(text).size());
}

} // namespace

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size())
        failToPrint();
}

void printLine(std::string_view line) {
    print(harmless(line) + '\n');
}

void printJson(const json::value& value) {
    print(json::serialize(value) + '\n');
}

void finishPrinting() {
    if (std::fflush(stdout) != 0)
        failToPrint();
}

void complain(std::string_view message) noexcept {
    std::ignore = std::fprintf(stderr, "paydesk: %s\n", harmless(message).c_str());
}

std::string harmless(std::string_view text) {
    QString letters = QString::fromUtf8(text);
    for (QChar& letter : letters) {
        const bool turnsDirection = letter.category() == QChar::Other_Format && letter.direction() != QChar::DirBN;
        if (letter.category() == QChar::Other_Control || turnsDirection)
            letter = letter.isSpace() ? QChar(' ') : QChar(QChar::ReplacementCharacter);
    }
    return letters.toStdString();
}

void printSummary(const json::object& summary, bool asJson) {
    if (asJson) {
        printJson(summary);
        return;
    }
    std::size_t width = 0;
    for (const auto& [name, value] : summary)
        width = std::max(width, name.size());
    for (const auto& [name, value] : summary)
        print(fmt::format("{:<{}}  {}\n", std::string_view(name), width,
                          harmless(value.is_null()     ? Lang::tr("none")
                                   : value.is_string() ? std::string(value.get_string())
                                                       : json::serialize(value))));
}

TablePrinter::TablePrinter(std::vector<Heading> headings) : headings_(std::move(headings)), widths_(headings_.size()) {
    std::vector<std::string> titles;
    std::ranges::transform(headings_, std::back_inserter(titles), &Heading::title);
    add(titles);
}

void TablePrinter::add(const std::vector<std::string>& cells) {
    std::vector<std::string> row;
    std::ranges::transform(cells, std::back_inserter(row), harmless);
    if (isStreaming_) {
        printRow(row);
        return;
    }
    for (std::size_t index = 0; index < row.size(); ++index)
        widths_[index] = std::max(widths_[index], std::min<std::size_t>(widthOf(row[index]), 60));
    held_.push_back(std::move(row));
    if (held_.size() > 300)
        finish();
}

void TablePrinter::finish() {
    isStreaming_ = true;
    for (const auto& row : std::exchange(held_, {}))
        printRow(row);
}

void TablePrinter::printRow(const std::vector<std::string>& cells) const {
    std::string line;
    for (std::size_t index = 0; index < cells.size(); ++index) {
        const std::string padding(widths_[index] - std::min(widths_[index], widthOf(cells[index])), ' ');
        line.append(headings_[index].alignsRight ? padding + cells[index] : cells[index] + padding).append("  ");
    }
    print(line.substr(0, line.find_last_not_of(' ') + 1) + '\n');
}

void ProgressLine::show(std::string_view text) {
    const bool isTerminal = isatty(STDERR_FILENO) != 0;
    const auto now = std::chrono::steady_clock::now();
    if (now - shownAt_ < std::chrono::milliseconds(isTerminal ? 100 : 1000))
        return;
    shownAt_ = now;
    isShown_ = isTerminal;
    fmt::print(stderr, fmt::runtime(isTerminal ? "\r{}\x1b[K" : "{}\n"), text);
}

void ProgressLine::clear() {
    if (std::exchange(isShown_, false))
        fmt::print(stderr, "\r\x1b[K");
}

} // namespace paydesk::cli
