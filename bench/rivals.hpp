// Every container behind one interface, each in the best form a game could give it.
// `end_edits` comes between a frame's edits and its walk. The wrappers are forced inline, because a
// game would call the container directly.
#ifndef BENCH_RIVALS_HPP
#define BENCH_RIVALS_HPP

#include "table_vector.hpp"

#include <stable_list.hpp>

#include <algorithm>
#include <list>
#include <memory_resource>
#include <utility>
#include <vector>

#ifdef HAVE_BOOST_INTRUSIVE
#include <boost/intrusive/list.hpp>
#endif

struct Uncached : stable_list::DefaultOptions {
    static constexpr bool order_cache = false;
};

template <class Kind>
struct Stored : stable_list::DefaultOptions {
    using Storage = Kind;
};

template <class T, class Options = stable_list::DefaultOptions>
struct Stable {
    using Value = T;
    using Handle = stable_list::Handle<T, Options>;

    // Paged is for those who do not know their limit, so it is not told.
    explicit Stable(std::size_t capacity)
        : values(std::is_same_v<typename Options::Storage, stable_list::Paged> ? 0 : capacity) {}
    [[gnu::always_inline]] Handle push_back(const T& value) { return values.push_back(value); }
    [[gnu::always_inline]] Handle insert_before(Handle anchor, const T& value) {
        return values.insert_before(anchor, value);
    }
    [[gnu::always_inline]] void erase(Handle handle) { values.erase(handle); }
    [[gnu::always_inline]] void move_to_front(Handle handle) { values.move_to_front(handle); }
    [[nodiscard]] const T* get(Handle handle) const { return values.get(handle); }
    void end_edits() {}
    void clear() { values.clear(); }

    stable_list::StableList<T, Options> values;
};

/// Iterators are the handles. Unlike ours, they are not checked.
template <class List>
struct NodeList {
    using Value = typename List::value_type;
    using Handle = typename List::iterator;

    [[gnu::always_inline]] Handle push_back(const Value& value) {
        return values.insert(values.end(), value);
    }
    [[gnu::always_inline]] Handle insert_before(Handle anchor, const Value& value) {
        return values.insert(anchor, value);
    }
    [[gnu::always_inline]] void erase(Handle handle) { values.erase(handle); }
    [[gnu::always_inline]] void move_to_front(Handle handle) {
        values.splice(values.begin(), values, handle);
    }
    [[nodiscard]] const Value* get(Handle handle) const { return &*handle; }
    void end_edits() {}
    void clear() { values.clear(); }

    List values;
};

template <class T>
struct StdList : NodeList<std::list<T>> {
    explicit StdList(std::size_t /*capacity*/) {}
};

/// Equal nodes side by side, and a stack of the free ones: the fastest resource for a list.
class FreeList final : public std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t alignment) override {
        if (top_ == nullptr) {
            return arena_.allocate(size, alignment);
        }
        return std::exchange(top_, *static_cast<void**>(top_));
    }
    void do_deallocate(void* node, std::size_t /*size*/, std::size_t /*alignment*/) override {
        *static_cast<void**>(node) = std::exchange(top_, node);
    }
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
        return this == &other;
    }

    std::pmr::monotonic_buffer_resource arena_;
    void* top_ = nullptr;
};

struct NodePool {
    FreeList pool;
};

template <class T>
struct PmrList : NodePool, NodeList<std::pmr::list<T>> {
    explicit PmrList(std::size_t /*capacity*/)
        : NodeList<std::pmr::list<T>>{std::pmr::list<T>(&pool)} {}
};

/// No handles at all, so it is the limit for whatever it can do.
template <class T>
struct BareVector {
    using Value = T;

    explicit BareVector(std::size_t capacity) { values.reserve(capacity); }
    [[gnu::always_inline]] void push_back(const T& value) { values.push_back(value); }
    void end_edits() {}

    std::vector<T> values;
};

#ifdef HAVE_BOOST_INTRUSIVE
/// Nodes from a preallocated pool, with unchecked pointers as handles.
template <class T>
struct Intrusive {
    using Hook = boost::intrusive::list_base_hook<
        boost::intrusive::link_mode<boost::intrusive::normal_link>>;
    struct Node : Hook, T {};
    using Value = T;
    using Handle = Node*;

    explicit Intrusive(std::size_t capacity) : pool(capacity) { free_nodes.reserve(capacity); }
    [[gnu::always_inline]] Handle push_back(const T& value) {
        return &*values.insert(values.end(), make(value));
    }
    [[gnu::always_inline]] Handle insert_before(Handle anchor, const T& value) {
        return &*values.insert(values.iterator_to(*anchor), make(value));
    }
    [[gnu::always_inline]] void erase(Handle handle) {
        values.erase(values.iterator_to(*handle));
        free_nodes.push_back(handle);
    }
    template <class Predicate>
    void remove_if(Predicate predicate) {
        for (auto it = values.begin(); it != values.end();) {
            Node& node = *it++;
            if (predicate(node)) {
                erase(&node);
            }
        }
    }
    [[gnu::always_inline]] void move_to_front(Handle handle) {
        values.splice(values.begin(), values, values.iterator_to(*handle));
    }
    void end_edits() {}
    void clear() {
        values.clear();
        free_nodes.clear();
        used = 0;
    }

    [[gnu::always_inline]] Node& make(const T& value) {
        Node* const node = free_nodes.empty() ? &pool[used++] : free_nodes.back();
        if (!free_nodes.empty()) {
            free_nodes.pop_back();
        }
        static_cast<T&>(*node) = value;
        return *node;
    }

    std::vector<Node> pool;
    std::vector<Node*> free_nodes;
    std::size_t used = 0;
    boost::intrusive::list<Node> values;
};
#endif

#endif // BENCH_RIVALS_HPP
