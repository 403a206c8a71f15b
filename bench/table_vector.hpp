#ifndef BENCH_TABLE_VECTOR_HPP
#define BENCH_TABLE_VECTOR_HPP

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

/// A vector at its strongest: a handle table, tombstones, and one stable compaction a frame.
/// Inserts in the middle wait for that compaction too. Between frames `values` is dense.
template <class T>
class TableVector {
public:
    using Value = T;
    struct Handle {
        std::uint32_t index;
        std::uint32_t generation;
    };

    explicit TableVector(std::size_t capacity) {
        values.reserve(2 * capacity);
        owners_.reserve(2 * capacity);
        table_.reserve(capacity);
    }

    [[gnu::always_inline]] Handle push_back(const T& value) {
        if (values.size() == values.capacity()) {
            end_edits();
        }
        const Handle handle = acquire();
        table_[handle.index].position = static_cast<std::uint32_t>(values.size());
        values.push_back(value);
        owners_.push_back(handle.index);
        return handle;
    }

    /// The anchor must predate this frame's inserts.
    [[gnu::always_inline]] Handle insert_before(Handle anchor, const T& value) {
        const Handle handle = acquire();
        queue_.push_back(std::uint64_t{table_[anchor.index].position} << 32U | waiting_.size());
        waiting_.emplace_back(value, handle.index);
        return handle;
    }

    [[gnu::always_inline]] void erase(Handle handle) {
        Row& row = table_[handle.index];
        if (row.generation == handle.generation) {
            ++row.generation;
            owners_[row.position] = tombstone;
            first_hole_ = std::min<std::size_t>(first_hole_, row.position);
            free_rows_.push_back(handle.index);
        }
    }

    [[nodiscard]] const T* get(Handle handle) const {
        const Row& row = table_[handle.index];
        return row.generation == handle.generation ? &values[row.position] : nullptr;
    }

    void end_edits() {
        if (!queue_.empty()) {
            merge_waiting();
        } else if (first_hole_ != tombstone) {
            keep_first(
                copy_run(first_hole_, values.size(), values.data(), owners_.data(), first_hole_));
        }
    }

    /// Erases and compacts in one pass.
    template <class Predicate>
    void remove_if(Predicate predicate) {
        std::uint32_t kept = 0;
        for (std::size_t position = 0, size = values.size(); position < size; ++position) {
            const std::uint32_t owner = owners_[position];
            T value = values[position];
            if (predicate(value)) {
                ++table_[owner].generation;
                free_rows_.push_back(owner);
            } else {
                values[kept] = value;
                owners_[kept] = owner;
                table_[owner].position = kept++;
            }
        }
        keep_first(kept);
    }

    /// Assigns between frames, when the working buffers hold nothing of value.
    void copy_from(const TableVector& other) {
        values = other.values;
        owners_ = other.owners_;
        table_ = other.table_;
        if (!free_rows_.empty() || !other.free_rows_.empty()) {
            free_rows_ = other.free_rows_;
        }
    }

    /// `std::stable_sort` on the values, which carry their table row with them.
    template <class Less>
    void sort(Less less) {
        for (std::size_t position = 0; position < values.size(); ++position) {
            values[position].table_row = owners_[position];
        }
        std::stable_sort(values.begin(), values.end(), less);
        for (std::uint32_t position = 0; position < values.size(); ++position) {
            owners_[position] = values[position].table_row;
            table_[owners_[position]].position = position;
        }
    }

    void clear() {
        for (const std::uint32_t owner : owners_) {
            ++table_[owner].generation;
            free_rows_.push_back(owner);
        }
        keep_first(0);
    }

    std::vector<T> values;

private:
    static constexpr std::uint32_t tombstone = 0xFFFFFFFF;

    struct Row {
        std::uint32_t position;
        std::uint32_t generation;
    };

    Handle acquire() {
        if (free_rows_.empty()) {
            table_.push_back({0, 1});
            return {static_cast<std::uint32_t>(table_.size() - 1), 1};
        }
        const std::uint32_t index = free_rows_.back();
        free_rows_.pop_back();
        return {index, table_[index].generation};
    }

    /// Copies the survivors of [first, last) to position `to` on, and returns where they end.
    std::size_t copy_run(std::size_t first, std::size_t last, T* to_values,
                         std::uint32_t* to_owners, std::size_t to) {
        const T* const from_values = values.data();
        const std::uint32_t* const from_owners = owners_.data();
        Row* const table = table_.data();
        for (; first < last; ++first) {
            const std::uint32_t owner = from_owners[first];
            if (owner != tombstone) {
                to_values[to] = from_values[first];
                to_owners[to] = owner;
                table[owner].position = static_cast<std::uint32_t>(to++);
            }
        }
        return to;
    }

    void merge_waiting() {
        std::sort(queue_.begin(), queue_.end());
        spare_values_.resize(values.size() + queue_.size());
        spare_owners_.resize(spare_values_.size());
        std::size_t from = 0;
        std::size_t to = 0;
        for (const std::uint64_t queued : queue_) {
            const auto anchor = static_cast<std::size_t>(queued >> 32U);
            to = copy_run(from, anchor, spare_values_.data(), spare_owners_.data(), to);
            from = anchor;
            const auto& [value, owner] = waiting_[queued & 0xFFFFFFFFU];
            spare_values_[to] = value;
            spare_owners_[to] = owner;
            table_[owner].position = static_cast<std::uint32_t>(to++);
        }
        to = copy_run(from, values.size(), spare_values_.data(), spare_owners_.data(), to);
        values.swap(spare_values_);
        owners_.swap(spare_owners_);
        keep_first(to);
        queue_.clear();
        waiting_.clear();
    }

    void keep_first(std::size_t count) {
        values.resize(count);
        owners_.resize(count);
        first_hole_ = tombstone;
    }

    std::vector<std::uint32_t> owners_; // the table row of each value
    std::vector<Row> table_;
    std::vector<std::uint32_t> free_rows_;
    std::size_t first_hole_ = tombstone;
    std::vector<std::uint64_t> queue_; // anchor position high, place in `waiting_` low
    std::vector<std::pair<T, std::uint32_t>> waiting_;
    std::vector<T> spare_values_;
    std::vector<std::uint32_t> spare_owners_;
};

#endif // BENCH_TABLE_VECTOR_HPP
