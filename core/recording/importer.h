#pragma once

#include "core/database/connection.h"
#include "core/model/record.h"
#include "core/model/verdict.h"

#include <set>

namespace paydesk {

struct ImportProgress {
    std::int64_t bytesRead = 0;
    std::int64_t bytesInAll = 0; ///< 0 where it is not known.
    std::int64_t entries = 0;
    std::int64_t unreadable = 0;
    std::map<Verdict, std::int64_t> verdicts;
};

struct ImportRemark {
    std::string file;
    std::int64_t line = 0; ///< 0 where it is about the whole file.
    std::string text;
    bool isError = true;
};

struct ImportOptions {
    bool announce = false;
    /// Called after each committed batch. Returning false stops the import there.
    std::function<bool(const ImportProgress&)> onProgress = [](const ImportProgress&) { return true; };
    std::function<void(const ImportRemark&)> onRemark = [](const ImportRemark&) {};
    std::set<Provider> canLookUp;
};

/// Records every readable entry of the files; "-" is standard input. The callbacks run on the calling thread.
ImportProgress importFiles(Connection& database, const std::vector<std::string>& files, const ImportOptions& options);

} // namespace paydesk
