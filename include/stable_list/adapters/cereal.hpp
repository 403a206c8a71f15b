#ifndef STABLE_LIST_ADAPTERS_CEREAL_HPP
#define STABLE_LIST_ADAPTERS_CEREAL_HPP

// Lets a cereal archive save and load a StableList, a HandleMap and a handle.

#include <cereal/cereal.hpp>
#include <stable_list.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace stable_list {
namespace detail {
class CerealLoad;
} // namespace detail

/// While one exists, this thread's cereal loads share its limits, as those under one `Reader` do.
/// Without one, each outermost list or map has the default limits.
class CerealLimits {
public:
    explicit CerealLimits(const LoadLimits& limits) noexcept
        : left_(limits), outer_(std::exchange(current(), &left_)) {}
    CerealLimits(const CerealLimits&) = delete;
    CerealLimits& operator=(const CerealLimits&) = delete;
    ~CerealLimits() { current() = outer_; }

private:
    friend class detail::CerealLoad;

    /// cereal has no way to hand a nested load anything but the archive.
    static LoadLimits*& current() noexcept {
        static thread_local LoadLimits* limits = nullptr;
        return limits;
    }

    LoadLimits left_;
    LoadLimits* outer_;
};

namespace detail {

inline constexpr std::uint32_t cereal_format_version = 1;

template <class... Parts>
[[noreturn]] void refuse_archive(const Parts&... parts) {
    throw cereal::Exception(detail::joined("stable_list: ", parts...));
}

inline void expect_loaded(const LoadResult& result) {
    if (!result) {
        detail::refuse_archive(result.message());
    }
}

/// The load of one list or map: a level of nesting, and what it takes of the limits.
class CerealLoad {
public:
    CerealLoad()
        : outer_(CerealLimits::current()), own_(outer_ != nullptr ? *outer_ : LoadLimits{}) {
        if (own_.left_.max_depth-- == 0) {
            detail::refuse_archive("lists nest deeper than LoadLimits::max_depth");
        }
    }
    CerealLoad(const CerealLoad&) = delete;
    CerealLoad& operator=(const CerealLoad&) = delete;
    ~CerealLoad() {
        if (outer_ != nullptr) {
            outer_->max_capacity = own_.left_.max_capacity;
        }
    }

    [[nodiscard]] const LoadLimits& limits() const noexcept { return own_.left_; }
    /// For a capacity that the limits have allowed.
    void spend(std::size_t capacity) noexcept { own_.left_.max_capacity -= capacity; }

private:
    LoadLimits* outer_;
    CerealLimits own_;
};

/// Numbers go at a fixed width, as some archives narrow a number in silence.
template <class Number, class Saved>
Number narrowed(Saved saved) {
    if (!WideInteger{saved}.fits<Number>()) {
        detail::refuse_archive(saved,
                               " is too large for an index, a generation or a capacity here");
    }
    return WideInteger{saved}.as<Number>();
}

/// An array in the archive, whose items `each(archive, index)` saves or loads.
template <class Each>
struct CerealArray {
    std::size_t count; // on loading, what it must be, or `any`
    Each each;

    static constexpr std::size_t any = static_cast<std::size_t>(-1);

    template <class Archive>
    void serialize(Archive& archive) {
        cereal::size_type found = count;
        archive(cereal::make_size_tag(found));
        if (count != any && found != count) {
            detail::refuse_archive("there are ", found, " values for ", count, " elements");
        }
        for (std::size_t index = 0; index < found; ++index) {
            each(archive, index);
        }
    }
};

template <class Archive, class Each>
void archive_array(Archive& archive, const char* name, std::size_t count, Each each) {
    CerealArray<Each> array{count, each};
    archive(cereal::make_nvp(name, array));
}

/// Loads a number at a time, so that a false count allocates no more than the data justifies.
template <class Archive, class Numbers>
void archive_numbers(Archive& archive, const char* name, Numbers& numbers) {
    constexpr bool loading = Archive::is_loading::value;
    const std::size_t count = loading ? static_cast<std::size_t>(-1) : numbers.size();
    detail::archive_array(archive, name, count, [&](Archive& inner, std::size_t index) {
        std::uint32_t number = loading ? 0 : numbers[index];
        inner(number);
        if constexpr (loading) {
            numbers.push_back(detail::narrowed<typename Numbers::value_type>(number));
        }
    });
}

/// `value(index)` is loaded where it will stay, as cereal remembers some addresses.
template <class Archive, class ValueAt>
void archive_values(Archive& archive, std::size_t count, ValueAt value) {
    detail::archive_array(archive, "values", count, [&](Archive& inner, std::size_t index) {
        if constexpr (Archive::is_loading::value) {
            const auto refuse = [&](const std::exception& error) {
                detail::refuse_archive("element ", index, ": ", shortened(error.what(), 100, 200));
            };
            try {
                inner(value(index));
            } catch (const cereal::Exception& error) {
                refuse(error);
            } catch (const std::length_error& error) { // a false length, in a string or a vector
                refuse(error);
            } catch (const std::bad_alloc& error) {
                refuse(error);
            }
        } else {
            inner(value(index));
        }
    });
}

/// What comes first for a list or a map. Returns the capacity.
template <class HandleType, class Archive>
std::size_t archive_label(Archive& archive, std::uint64_t capacity) {
    std::uint32_t version = cereal_format_version;
    archive(cereal::make_nvp("stable_list", version));
    if (version != cereal_format_version) {
        detail::refuse_archive("this release does not read cereal format version ", version);
    }
    std::uint32_t index_bytes = sizeof(typename HandleType::index_type);
    std::uint32_t generation_bytes = sizeof(typename HandleType::generation_type);
    archive(CEREAL_NVP(index_bytes), CEREAL_NVP(generation_bytes), CEREAL_NVP(capacity));
    detail::expect_loaded(detail::compare_labels({{}, index_bytes, generation_bytes, {}, 0},
                                                 detail::make_label<HandleType>({}, {}, 0)));
    return detail::narrowed<std::size_t>(capacity);
}

template <class Archive, class HandleType>
void archive_layout(Archive& archive, Layout<HandleType>& layout) {
    layout.capacity = detail::archive_label<HandleType>(archive, layout.capacity);
    std::uint32_t wrap_generations = layout.wrap_generations ? 1 : 0; // any byte is safe in this
    archive(CEREAL_NVP(wrap_generations));
    layout.wrap_generations = wrap_generations != 0;
    detail::archive_numbers(archive, "generations", layout.generations);
    detail::archive_numbers(archive, "order", layout.order);
    detail::archive_numbers(archive, "detached", layout.detached);
    detail::archive_numbers(archive, "free_stack", layout.free_stack);
}

/// The values of the order, then of the detached.
template <class Archive, class List, class HandleType>
void archive_elements(Archive& archive, List& list, const Layout<HandleType>& layout) {
    const std::size_t ordered = layout.order.size();
    detail::archive_values(
        archive, ordered + layout.detached.size(), [&](std::size_t at) -> auto& {
            return list[layout.handle(at < ordered ? layout.order[at]
                                                   : layout.detached[at - ordered])];
        });
}

template <class Archive, class Map>
void archive_entries(Archive& archive, Map& map) {
    auto next = map.begin();
    detail::archive_values(
        archive, map.size(), [&](std::size_t /*at*/) -> auto& { return (*next++).value; });
}

} // namespace detail
} // namespace stable_list

// Here, as cereal's own are, so that `save` and `load` stay free for a game to use.
namespace cereal {

template <class Archive, class T, class Tag, class Index, class Generation>
void save(Archive& archive, const stable_list::BasicHandle<T, Tag, Index, Generation>& handle) {
    const std::uint32_t index = handle.index();
    const std::uint32_t generation = handle.generation();
    archive(CEREAL_NVP(index), CEREAL_NVP(generation));
}

template <class Archive, class T, class Tag, class Index, class Generation>
void load(Archive& archive, stable_list::BasicHandle<T, Tag, Index, Generation>& handle) {
    std::uint32_t index = 0;
    std::uint32_t generation = 0;
    archive(CEREAL_NVP(index), CEREAL_NVP(generation));
    handle = handle.from_parts(stable_list::detail::narrowed<Index>(index),
                               stable_list::detail::narrowed<Generation>(generation));
}

template <class Archive, class T, class Options, class Allocator>
void save(Archive& archive, const stable_list::StableList<T, Options, Allocator>& list) {
    auto layout = stable_list::export_layout(list);
    stable_list::detail::archive_layout(archive, layout);
    stable_list::detail::archive_elements(archive, list, layout);
}

/// Gives an `identical` list, or throws and changes nothing. `T` needs a default constructor.
template <class Archive, class T, class Options, class Allocator>
void load(Archive& archive, stable_list::StableList<T, Options, Allocator>& list) {
    namespace ours = stable_list::detail;
    ours::CerealLoad level;
    stable_list::Layout<stable_list::Handle<T, Options>> layout;
    ours::archive_layout(archive, layout);

    // On the heap, because an Inline list may be too large for the stack.
    const auto staged = std::make_unique<stable_list::StableList<T, Options, Allocator>>(
        list.capacity(), list.get_allocator());
    const bool takes_saved_capacity = list.capacity() == 0 && list.full();
    ours::expect_loaded(stable_list::restore(
        *staged, layout, [](auto /*handle*/) { return T(); }, level.limits()));
    level.spend(takes_saved_capacity ? staged->capacity() : 0);
    ours::archive_elements(archive, *staged, layout);
    list = std::move(*staged);
}

template <class Archive, class HandleType, class V, class Allocator>
void save(Archive& archive, const stable_list::HandleMap<HandleType, V, Allocator>& map) {
    namespace ours = stable_list::detail;
    const auto generations = ours::generations_in(map);
    ours::archive_label<HandleType>(archive, map.capacity());
    ours::archive_numbers(archive, "generations", generations);
    ours::archive_entries(archive, map);
}

template <class Archive, class HandleType, class V, class Allocator>
void load(Archive& archive, stable_list::HandleMap<HandleType, V, Allocator>& map) {
    namespace ours = stable_list::detail;
    ours::CerealLoad level;
    const std::size_t saved_capacity = ours::archive_label<HandleType>(archive, 0);
    std::vector<typename HandleType::generation_type> generations;
    ours::archive_numbers(archive, "generations", generations);

    std::size_t capacity = map.capacity();
    const ours::Demand demand{generations.size(), saved_capacity, map.max_size(), false};
    ours::expect_loaded(demand.settle(capacity, level.limits()));
    level.spend(map.capacity() == 0 ? capacity : 0);
    stable_list::HandleMap<HandleType, V, Allocator> staged(capacity, map.get_allocator());
    typename HandleType::index_type slot = 0;
    for (const auto generation : generations) {
        staged.insert_or_assign(HandleType::from_parts(slot++, generation), V()); // refuses 0
    }
    ours::archive_entries(archive, staged);
    map = std::move(staged);
}

} // namespace cereal

#endif // STABLE_LIST_ADAPTERS_CEREAL_HPP
