#include "ui/disputes/evidence_pdf.h"

#include "ui/widgets/words.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>
#include <QTextTable>

#include <cmath>

namespace paydesk::ui {
namespace {

/// That of CSS, so that the HTML's pixels keep their size.
constexpr int dotsPerInch = 96;
constexpr double marginMillimetres = 18;
constexpr double footHeight = 32;

class SealedDocument : public QTextDocument {
protected:
    QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return {}; }
};

/// Qt sizes headings by their level, whatever the style sheet says, unless this is cleared.
void sizeHeadingsAsStyled(QTextDocument& document) {
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() == 0)
            continue;
        QTextCursor cursor(block);
        cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        QTextCharFormat format = cursor.charFormat();
        format.clearProperty(QTextFormat::FontSizeAdjustment);
        cursor.setCharFormat(format);
    }
}

/// A table that would run over from the last third of a page starts on the next, with its heading.
void keepWithHeading(const QTextDocument& document, QTextTable& table) {
    const QAbstractTextDocumentLayout& layout = *document.documentLayout();
    const double height = document.pageSize().height();
    const QTextBlock heading = document.findBlock(table.firstPosition() - 1);
    const double top = layout.blockBoundingRect(heading).top();
    const double room = height - std::fmod(top, height);
    if (room > height / 3 || layout.frameBoundingRect(&table).bottom() - top <= room)
        return;
    QTextBlockFormat onNextPage;
    onNextPage.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
    QTextCursor(heading).mergeBlockFormat(onNextPage);
}

/// Qt breaks a page between any two lines of a row, but moves a row whose first line does not fit. So the row above
/// is padded to the end of the page. Only a row of more than a third of a page may still be split.
void keepRowWhole(const QTextDocument& document, const QTextTable& table, int row) {
    constexpr double lessThanALine = 8;
    const QAbstractTextDocumentLayout& layout = *document.documentLayout();
    const double height = document.pageSize().height();
    QRectF area;
    for (int column = 0; column < table.columns(); ++column)
        area |= layout.blockBoundingRect(table.cellAt(row, column).firstCursorPosition().block());
    const double room = height - std::fmod(area.top(), height) - lessThanALine;
    if (area.height() > height / 3 || area.height() <= room || room <= 0)
        return;
    for (int column = 0; column < table.columns(); ++column) {
        QTextTableCell above = table.cellAt(row - 1, column);
        QTextTableCellFormat format = above.format().toTableCellFormat();
        format.setBottomPadding(table.format().cellPadding() + room);
        above.setFormat(format);
    }
}

void choosePageBreaks(QTextDocument& document) {
    for (QTextFrame* frame : document.rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr)
            continue;
        keepWithHeading(document, *table);
        for (int row = table->format().headerRowCount() + 1; row < table->rows(); ++row)
            keepRowWhole(document, *table, row);
    }
}

void paintFoot(QPainter& painter, const QRectF& area, QFont font, const QString& title, const QString& number) {
    font.setPointSize(8);
    painter.setFont(font);
    painter.setPen(Qt::darkGray);
    const int room = static_cast<int>(area.width()) * 3 / 4;
    painter.drawText(area, Qt::AlignLeft | Qt::AlignBottom,
                     painter.fontMetrics().elidedText(title, Qt::ElideMiddle, room));
    painter.drawText(area, Qt::AlignRight | Qt::AlignBottom, number);
}

} // namespace

QByteArray renderPdf(const QString& html, const QString& title) {
    QBuffer output;
    output.open(QIODevice::WriteOnly);
    QPdfWriter writer(&output);
    writer.setTitle(title);
    writer.setCreator("Paydesk");
    writer.setResolution(dotsPerInch);
    writer.setPageSize(QPageSize(QPageSize::A4));
    writer.setPageMargins(QMarginsF() + marginMillimetres, QPageLayout::Millimeter);
    const QSizeF body(writer.width(), writer.height() - footHeight);

    SealedDocument document;
    QFont font = document.defaultFont();
    font.setPointSize(10);
    // Letters fitted to a screen's pixels are unevenly spaced on paper.
    font.setHintingPreference(QFont::PreferNoHinting);
    // A font's alternate glyphs, such as Inter's raised hyphen, are lost to search and copying. Arabic needs them.
    if (!html.contains(QRegularExpression(R"(\p{Arabic})")))
        font.setStyleStrategy(QFont::PreferNoShaping);
    document.setDefaultFont(font);
    document.setUseDesignMetrics(true);
    document.setDocumentMargin(0);
    document.documentLayout()->setPaintDevice(&writer);
    document.setHtml(html);
    sizeHeadingsAsStyled(document);
    document.setPageSize(body);
    choosePageBreaks(document);

    QPainter painter(&writer);
    const int pages = document.pageCount();
    for (int page = 0; page < pages; ++page) {
        if (page > 0)
            writer.newPage();
        QAbstractTextDocumentLayout::PaintContext context;
        // Whatever the console's theme.
        context.palette.setColor(QPalette::Text, Qt::black);
        context.clip = QRectF(QPointF(0, page * body.height()), body);
        painter.save();
        painter.translate(0, -context.clip.top());
        painter.setClipRect(context.clip);
        document.documentLayout()->draw(&painter, context);
        painter.restore();
        paintFoot(painter, {0, body.height(), body.width(), footHeight}, font, title,
                  Words::tr("Page %1 of %2").arg(page + 1).arg(pages));
    }
    painter.end();
    return output.data();
}

} // namespace paydesk::ui
