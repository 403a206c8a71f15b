// A variant that holds itself, with the recursive alternative first.
#ifndef TESTS_SUPPORT_TREES_HPP
#define TESTS_SUPPORT_TREES_HPP

#include <stable_list/saving/snapshot.hpp>

#include <memory>
#include <variant>

struct Branch;
using Tree = std::variant<std::unique_ptr<Branch>, int>;
struct Branch {
    Tree left;
    Tree right;
};

struct TreeCodec {
    void write(stable_list::Writer& out, const std::unique_ptr<Branch>& branch) const {
        out.write(branch != nullptr);
        if (branch) {
            out.write(branch->left, *this);
            out.write(branch->right, *this);
        }
    }
    /// It reads on after a failure, which gives it the zero that means "go on".
    std::unique_ptr<Branch> read(stable_list::Reader& in) const {
        if (!in.read<bool>() && in) {
            return nullptr;
        }
        return std::make_unique<Branch>(Branch{in.read<Tree>(*this), in.read<Tree>(*this)});
    }
};

inline Tree tree_of_depth(int depth) {
    Tree tree = 7;
    for (; depth != 0; --depth) {
        tree = std::make_unique<Branch>(Branch{std::move(tree), depth});
    }
    return tree;
}

inline stable_list::StableList<Tree> list_of_trees() {
    stable_list::StableList<Tree> list(2);
    list.push_back(tree_of_depth(5));
    list.push_back(3);
    return list;
}

#endif // TESTS_SUPPORT_TREES_HPP
