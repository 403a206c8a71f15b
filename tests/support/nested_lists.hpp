#ifndef TESTS_SUPPORT_NESTED_LISTS_HPP
#define TESTS_SUPPORT_NESTED_LISTS_HPP

#include "choices.hpp"

#include <stable_list/list.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

/// A tree of lists that own lists, edited from within itself and compared with a tree of vectors.
template <class Options>
class NestedLists {
public:
    /// Returns the first difference, or nothing.
    static std::string run(Choices choices) {
        NestedLists test(choices);
        for (int steps = 0; steps < 400 && !test.choices_.spent(); ++steps) {
            const bool sound = test.step();
            if (!sound || !same(test.root_, test.model_)) {
                return "nested lists differ, at step " + std::to_string(steps);
            }
        }
        return {};
    }

private:
    struct Node {
        bool operator==(const Node& other) const { return value == other.value; }
        int value;
        stable_list::StableList<Node, Options> children;
    };
    using Handle = stable_list::Handle<Node, Options>;
    struct ModelNode {
        int value;
        std::vector<ModelNode> children;
    };
    /// A node of each tree.
    struct Both {
        Node* node;
        ModelNode* model;
    };

    explicit NestedLists(Choices choices) : choices_(choices), root_(leaf(0)) {}

    Node leaf(int value) {
        return {value, stable_list::StableList<Node, Options>(3 + choices_.below(2))};
    }

    static std::size_t count(const ModelNode& model) {
        std::size_t nodes = 1;
        for (const ModelNode& child : model.children) {
            nodes += count(child);
        }
        return nodes;
    }

    static bool same(const Node& node, const ModelNode& model) {
        return node.value == model.value && node.children.validate() &&
               node.children.available() + node.children.size() == node.children.capacity() &&
               std::equal(node.children.begin(), node.children.end(), model.children.begin(),
                          model.children.end(), same);
    }

    static Both child(Both parent, std::size_t position) {
        auto& list = parent.node->children;
        return {&list[list.handle_at_position(position)], &parent.model->children[position]};
    }
    Both descendant(Both from) {
        while (!from.model->children.empty() && choices_.below(3) != 0) {
            from = child(from, choices_.below(from.model->children.size()));
        }
        return from;
    }

    bool step() {
        const Both parent = descendant({&root_, &model_});
        auto& list = parent.node->children;
        auto& modelled = parent.model->children;
        const std::size_t call = choices_.below(modelled.empty() ? 6 : 11);
        if (call < 6) {
            if (list.available() != 0 && count(model_) < 40) {
                add(parent, call);
            }
            return true;
        }
        const std::size_t position = choices_.below(modelled.size());
        const Both inner = child(parent, position);
        const Both deep = descendant(inner);
        if (call == 6) {
            list = inner.node->children;
            modelled = std::vector(inner.model->children);
        } else if (call == 7) {
            list = std::move(deep.node->children);
            modelled = std::vector(deep.model->children);
        } else if (call == 8) {
            list.remove(*deep.node);
            const auto doomed = [value = deep.model->value](auto& node) {
                return node.value == value;
            };
            modelled.erase(std::remove_if(modelled.begin(), modelled.end(), doomed),
                           modelled.end());
        } else if (call == 9) {
            list.assign(2, *deep.node);
            modelled.assign(2, ModelNode(*deep.model));
        } else if (!deep.model->children.empty()) { // the owner dies during a walk
            int visits = 0;
            const auto walk = [&] {
                deep.node->children.for_each([&](Handle own, Node& /*node*/) {
                    ++visits;
                    if (choices_.one_in(2)) { // so that the list dies while an element waits
                        deep.node->children.erase(own);
                    }
                    list.erase(list.handle_at_position(position));
                });
            };
            if (choices_.one_in(2)) {
                const auto outlives_its_list = deep.node->children.defer_destruction();
                walk();
            } else {
                walk();
            }
            modelled.erase(modelled.begin() + static_cast<std::ptrdiff_t>(position));
            return visits == 1;
        }
        return true;
    }

    /// A leaf, or a copy of any node, which may be one that holds the list being added to.
    void add(Both parent, std::size_t call) {
        if (call < 4) {
            parent.node->children.push_back(leaf(static_cast<int>(call)));
            parent.model->children.push_back({static_cast<int>(call), {}});
        } else {
            const Both source = descendant({&root_, &model_});
            parent.node->children.push_back(*source.node);
            parent.model->children.push_back(ModelNode(*source.model));
        }
    }

    Choices choices_;
    Node root_;
    ModelNode model_{0, {}};
};

#endif // TESTS_SUPPORT_NESTED_LISTS_HPP
