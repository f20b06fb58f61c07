#pragma once

#include "core/listing/listing.h"
#include "ui/widgets/notices.h"
#include "ui/workspace/lane.h"

namespace paydesk::ui {

/// Writes every match of a query to a file, and shows how that goes. The file appears only when it is complete.
class CsvExport : public Banner {
    Q_OBJECT
public:
    CsvExport() : Banner("exportBanner") {}

    void start(const Lane& database, const Listing& listing, const ListQuery& query, const QString& path);
    bool isRunning() const { return job_.isRunning(); }

private:
    void showProgress(std::int64_t rows);
    void end(Tone tone, const QString& text);

    std::unique_ptr<Lane> lane_;
    Job job_;
};

} // namespace paydesk::ui
