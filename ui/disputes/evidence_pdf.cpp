#include "ui/disputes/evidence_pdf.h"

#include "ui/widgets/words.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QTextDocument>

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
    document.setPageSize(body);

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
