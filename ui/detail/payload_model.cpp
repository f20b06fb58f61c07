#include "ui/detail/payload_model.h"

#include "core/base/json.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/words.h"

namespace paydesk::ui {
namespace {

using Shape = PayloadTree::Shape;

PayloadTree::Node describe(const json::value& value) {
    if (value.is_object())
        return {.value = QString("{%1}").arg(value.get_object().size())};
    if (value.is_array())
        return {.value = QString("[%1]").arg(value.get_array().size())};
    if (value.is_string())
        return {.value = toQt(value.get_string()), .shape = Shape::Text};
    if (value.is_double())
        return {.value = QString::number(value.get_double(), 'g', QLocale::FloatingPointShortest),
                .shape = Shape::Literal};
    return {.value = toQt(json::serialize(value)), .shape = value.is_null() ? Shape::Null : Shape::Literal};
}

void attach(PayloadTree& tree, std::size_t parent, QString key, PayloadTree::Node node) {
    node.key = std::move(key);
    node.parent = parent;
    node.row = static_cast<int>(tree.nodes[parent].children.size());
    tree.nodes[parent].children.push_back(tree.nodes.size());
    tree.nodes.push_back(std::move(node));
}

PayloadTree treeOf(const json::value& root) {
    PayloadTree tree;
    std::vector<const json::value*> values{&root};
    for (std::size_t parent = 0; parent < values.size(); ++parent) {
        const auto add = [&](QString key, const json::value& value) {
            attach(tree, parent, std::move(key), describe(value));
            values.push_back(&value);
        };
        if (const auto* object = values[parent]->if_object()) {
            for (const auto& member : *object)
                add(toQt(member.key()), member.value());
        } else if (const auto* array = values[parent]->if_array()) {
            for (const auto& element : *array)
                add(QString::number(tree.nodes[parent].children.size()), element);
        }
    }
    return tree;
}

PayloadTree plainTree(const std::string& payload) {
    PayloadTree tree;
    attach(tree, 0, Words::tr("text"), {.value = toQt(payload), .shape = Shape::Text});
    return tree;
}

} // namespace

PayloadTree PayloadTree::of(const std::string& payload) {
    try {
        const json::value root = parseJson(payload);
        return root.is_structured() ? treeOf(root) : plainTree(payload);
    } catch (const InputError&) {
        return plainTree(payload);
    }
}

void PayloadModel::present(PayloadTree tree) {
    beginResetModel();
    tree_ = std::move(tree);
    endResetModel();
}

QModelIndex PayloadModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent))
        return {};
    return createIndex(row, column, nodeAt(parent).children.at(static_cast<std::size_t>(row)));
}

QModelIndex PayloadModel::parent(const QModelIndex& child) const {
    const std::size_t above = nodeAt(child).parent;
    return above == 0 ? QModelIndex() : createIndex(tree_.nodes.at(above).row, 0, above);
}

int PayloadModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
}

QVariant PayloadModel::data(const QModelIndex& index, int role) const {
    constexpr int longestShown = 200;
    if (!index.isValid())
        return {};
    const PayloadTree::Node& node = nodeAt(index);
    const QString& text = index.column() == 0 ? node.key : node.value;
    switch (role) {
    case Qt::DisplayRole: return text.left(longestShown).replace('\n', ' ');
    case Qt::ToolTipRole: return plainTip(text);
    case fullTextRole: return text;
    case Qt::ForegroundRole:
        if (index.column() == 0)
            return colors().text;
        if (isOneOf(node.shape, Shape::Branch, Shape::Null))
            return colors().muted;
        return node.shape == Shape::Text ? colors().good : colors().info;
    default: return {};
    }
}

QVariant PayloadModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return section == 0 ? tr("Payload") : tr("Value");
}

} // namespace paydesk::ui
