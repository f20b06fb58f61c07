#pragma once

#include "ui/widgets/page.h"

#include <span>

namespace paydesk::ui {

class Workspace;

struct PageEntry {
    std::string_view name; ///< For --page. Its title is made from it.
    const char* icon = nullptr;
    Page* (*create)(Workspace& workspace) = nullptr;
    std::int64_t (*attention)(const Workspace& workspace) = nullptr; ///< The count in the sidebar, if it has one.
    const char* attentionMeans = nullptr;
};

/// In the order of the sidebar.
std::span<const PageEntry> allPages();
std::optional<int> findPage(std::string_view name);
/// The page that lists records of this kind.
int pageOf(Kind kind);
int pageOf(const Subject& subject);

} // namespace paydesk::ui
