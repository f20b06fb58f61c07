#pragma once

#include <QAbstractItemModel>

#include <cstdint>
#include <vector>

namespace paydesk::ui {

/// A payload, taken apart off the GUI thread. The first node is the unseen root.
struct PayloadTree {
    enum class Shape : std::uint8_t { Branch, Text, Literal, Null };

    struct Node {
        QString key;
        QString value;
        Shape shape = Shape::Branch;
        std::size_t parent = 0;
        int row = 0;
        std::vector<std::size_t> children;
    };

    std::vector<Node> nodes{Node{}};

    /// Text that is no JSON becomes one node.
    static PayloadTree of(const std::string& payload);
};

class PayloadModel : public QAbstractItemModel {
    Q_OBJECT
public:
    using QAbstractItemModel::QAbstractItemModel;

    void present(PayloadTree tree);

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return 2; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const PayloadTree::Node& nodeAt(const QModelIndex& index) const { return tree_.nodes.at(index.internalId()); }

    PayloadTree tree_;
};

} // namespace paydesk::ui
