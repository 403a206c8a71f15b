#ifndef STABLE_LIST_ADAPTERS_CEREAL_HPP
#define STABLE_LIST_ADAPTERS_CEREAL_HPP

#include <cereal/cereal.hpp>
#include <stable_list.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

// Lets a cereal archive save and load a StableList, a HandleMap, a Groups and a handle. Each
// `archive_` function here both saves and loads, depending on the archive that it is given.
//
// Invariant: a load that meets bad data throws `cereal::Exception`, and the destination keeps its
// elements.

namespace cereal {
class XMLInputArchive;
} // namespace cereal

namespace stable_list {
namespace detail {
class CerealLoad;
} // namespace detail

/// Sets the `LoadLimits` of cereal loads. While a `CerealLimits` exists, all cereal loads on its
/// thread share its limits, as the loads through one `Reader` do. Without a `CerealLimits`, each
/// outermost list or map has the default limits. A shared library that hides its symbols sees only
/// a `CerealLimits` that the library made itself.
class CerealLimits {
public:
    explicit CerealLimits(const LoadLimits& limits) noexcept
        : left_(limits), outer_(std::exchange(current(), this)) {}
    CerealLimits(const CerealLimits&) = delete;
    CerealLimits& operator=(const CerealLimits&) = delete;
    ~CerealLimits() { current() = outer_; }

private:
    friend class detail::CerealLoad;

    /// The innermost `CerealLimits` of this thread. The pointer is thread-local, because cereal
    /// passes a nested load nothing but the archive.
    static CerealLimits*& current() noexcept {
        static thread_local CerealLimits* limits = nullptr;
        return limits;
    }

    LoadLimits left_;                // what remains of the limits
    bool belongs_to_a_load_ = false; // true if a `CerealLoad` made this object, and not the program
    CerealLimits* outer_;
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

/// Lives for the load of one container, and counts as one level of nesting. The load starts with
/// what remains of the enclosing limits. At the end, the enclosing limits lose the capacity that
/// the load used.
class CerealLoad {
public:
    CerealLoad()
        : outer_(CerealLimits::current()), own_(outer_ != nullptr ? outer_->left_ : LoadLimits{}) {
        own_.belongs_to_a_load_ = true;
        if (own_.left_.max_depth == 0) {
            detail::refuse_archive("lists nest deeper than LoadLimits::max_depth");
        }
        --own_.left_.max_depth;
    }
    CerealLoad(const CerealLoad&) = delete;
    CerealLoad& operator=(const CerealLoad&) = delete;
    ~CerealLoad() {
        if (outer_ != nullptr) {
            outer_->left_.max_capacity = own_.left_.max_capacity;
        }
    }

    [[nodiscard]] LoadLimits& left() noexcept { return own_.left_; }
    /// Whether this container lies inside another container that is being loaded.
    [[nodiscard]] bool is_nested() const noexcept {
        return outer_ != nullptr && outer_->belongs_to_a_load_;
    }

private:
    CerealLimits* outer_;
    CerealLimits own_;
};

template <class Archive>
inline constexpr bool reads_xml = std::is_same_v<Archive, cereal::XMLInputArchive>;

/// Runs `work`, which is part of a load. Bad data can make cereal or the standard library throw
/// several types of exception. This function turns each into a `cereal::Exception` whose message
/// begins with `place`.
template <class Archive, class Work, class... Place>
void reporting_bad_data(Work work, const Place&... place) {
    try {
        work();
    } catch (const cereal::Exception& error) {
        detail::refuse_archive(place..., shortened(error.what(), 100, 200));
    } catch (const std::length_error& error) { // the data gave a string or vector a false length
        detail::refuse_archive(place..., error.what());
    } catch (const std::bad_alloc& error) {
        detail::refuse_archive(place..., error.what());
    } catch (const std::logic_error& error) { // the XML archive lets std::stoi's errors through
        if (!reads_xml<Archive>) {
            throw;
        }
        detail::refuse_archive(place..., "a number is missing, malformed or too large (",
                               error.what(), ")");
    }
}

/// Saves or loads a number at the fixed width of `Stored`. A load fails if the number does not fit
/// in `Number`. The XML archive would narrow a number without an error, so that archive is read at
/// 64 bits. `name` is null for an item of an array.
template <class Stored, class Archive, class Number>
void archive_number(Archive& archive, const char* name, Number& number) {
    using Wide = std::conditional_t<std::is_signed_v<Stored>, std::int64_t, std::uint64_t>;
    auto stored = static_cast<std::conditional_t<reads_xml<Archive>, Wide, Stored>>(number);
    if constexpr (Archive::is_loading::value) {
        detail::reporting_bad_data<Archive>(
            [&] { name != nullptr ? archive(cereal::make_nvp(name, stored)) : archive(stored); },
            name != nullptr ? name : "an array", ": ");
        if (!WideInteger::of(stored).template fits<Number>()) {
            detail::refuse_archive(stored, " is too large for ",
                                   name != nullptr ? name : "an index or a generation", " here");
        }
        number = static_cast<Number>(stored);
    } else {
        name != nullptr ? archive(cereal::make_nvp(name, stored)) : archive(stored);
    }
}

/// An array in the archive, whose items `each(archive, index)` saves or loads.
template <class Each>
struct CerealArray {
    std::size_t count; // for a load, the count that the archive must have, or `any`
    Each each;

    static constexpr std::size_t any = static_cast<std::size_t>(-1);

    template <class Archive>
    void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& archive) {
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

/// Saves or loads a vector. A load grows the vector one item at a time, so that a false count
/// allocates no more than the data justifies.
template <class Archive, class Items, class Each>
void archive_vector(Archive& archive, const char* name, Items& items, Each each) {
    const std::size_t count =
        Archive::is_loading::value ? static_cast<std::size_t>(-1) : items.size();
    detail::archive_array(archive, name, count, [&](Archive& inner, std::size_t index) {
        each(inner, index < items.size() ? items[index] : items.emplace_back());
    });
}

/// Saves or loads one field of a container's layout. A capacity or a group count is stored in 64
/// bits, and every other number in 32 bits.
template <class Archive, class Field>
void archive_field(Archive& archive, const char* name, Field& field) {
    if constexpr (std::is_class_v<Field>) {
        detail::archive_vector(archive, name, field, [](Archive& inner, auto& number) {
            detail::archive_number<std::uint32_t>(inner, nullptr, number);
        });
    } else {
        using Stored =
            std::conditional_t<std::is_same_v<Field, bool>, std::uint32_t, std::uint64_t>;
        detail::archive_number<Stored>(archive, name, field);
    }
}

/// Saves or loads the array "values". `value(index)` must return a reference to each value at the
/// address where the value will stay, because cereal remembers the addresses of some objects.
template <class Archive, class ValueAt>
void archive_values(Archive& archive, std::size_t count, ValueAt value) {
    if constexpr (Archive::is_loading::value) {
        detail::archive_array(archive, "values", count, [&](Archive& inner, std::size_t index) {
            detail::reporting_bad_data<Archive>([&] { inner(value(index)); }, "element ", index,
                                                ": ");
        });
    } else {
        detail::archive_array(archive, "values", count,
                              [&](Archive& inner, std::size_t index) { inner(value(index)); });
    }
}

/// Saves or checks the fields that begin each container: the format version, and the widths of the
/// handle's index and generation.
template <class HandleType, class Archive>
void archive_label(Archive& archive) {
    std::uint32_t version = cereal_format_version;
    detail::archive_number<std::uint32_t>(archive, "stable_list", version);
    if (version != cereal_format_version) {
        detail::refuse_archive("this release does not read cereal format version ", version);
    }
    const Label expected = detail::make_label<HandleType>({}, {}, 0);
    Label found = expected;
    detail::archive_number<std::uint32_t>(archive, "index_bytes", found.index_bytes);
    detail::archive_number<std::uint32_t>(archive, "generation_bytes", found.generation_bytes);
    detail::expect_loaded(detail::compare_labels(found, expected));
}

template <class Archive, class HandleType>
void archive_layout(Archive& archive, Layout<HandleType>& layout) {
    detail::archive_label<HandleType>(archive);
    detail::for_each_field(layout, [&](const char* name, auto& field) {
        detail::archive_field(archive, name, field);
    });
}

template <class HandleType, class Archive, class Generations>
void archive_map_layout(Archive& archive, std::size_t& capacity, Generations& generations) {
    detail::archive_label<HandleType>(archive);
    detail::archive_field(archive, "capacity", capacity);
    detail::archive_field(archive, "generations", generations);
}

/// Saves or loads the key of one member of a `Groups`.
template <class Archive, class Key>
void archive_key(Archive& archive, Key& key) {
    if constexpr (is_handle<Key>) {
        archive(cereal::make_nvp("key", key));
    } else if constexpr (std::is_enum_v<Key>) {
        auto number = static_cast<std::underlying_type_t<Key>>(key);
        detail::archive_key(archive, number);
        key = static_cast<Key>(number);
    } else if constexpr (std::is_same_v<Key, char>) { // the sign of `char` differs by platform
        detail::archive_key(archive, reinterpret_cast<unsigned char&>(key));
    } else {
        using Stored = std::conditional_t<std::is_signed_v<Key>, std::int64_t, std::uint64_t>;
        detail::archive_number<Stored>(archive, "key", key);
    }
}

template <class HandleType, class Key>
struct CerealMember {
    std::pair<HandleType, Key>& member;

    template <class Archive>
    void CEREAL_SERIALIZE_FUNCTION_NAME(Archive& archive) {
        archive(cereal::make_nvp("handle", member.first));
        detail::archive_key(archive, member.second);
    }
};

template <class Archive, class HandleType, class Key>
void archive_groups(Archive& archive, GroupsImage<HandleType, Key>& image) {
    detail::archive_label<HandleType>(archive);
    detail::archive_field(archive, "capacity", image.capacity);
    detail::archive_field(archive, "group_count", image.group_count);
    detail::archive_vector(archive, "members", image.members, [](Archive& inner, auto& member) {
        inner(CerealMember<HandleType, Key>{member});
    });
}

/// The `make_value` of a cereal load. It builds a default value, which the archive fills in later.
template <class T>
struct DefaultValue {
    template <class Allocator>
    void operator()(std::in_place_t /*tag*/, [[maybe_unused]] Allocator& allocator,
                    T* place) const {
        if constexpr (std::is_default_constructible_v<T>) {
            detail::construct(allocator, place);
        } else { // only `cereal::access` may call the constructor
            cereal::access::construct(place);
        }
    }
};

/// Saves or loads a list's values: first the elements in the order, and then the detached elements.
template <class Archive, class HandleType, class ValueOf>
void archive_elements(Archive& archive, const Layout<HandleType>& layout, ValueOf value_of) {
    const std::size_t ordered = layout.order.size();
    detail::archive_values(
        archive, ordered + layout.detached.size(), [&](std::size_t at) -> auto& {
            return value_of(
                layout.handle(at < ordered ? layout.order[at] : layout.detached[at - ordered]));
        });
}

/// Saves or loads the values of a `HandleMap`, in the order of their slots.
template <class Archive, class Map>
void archive_entries(Archive& archive, Map& map) {
    auto next = map.begin();
    detail::archive_values(
        archive, map.size(), [&](std::size_t /*at*/) -> auto& { return (*next++).value; });
}

/// The last step of loading a list: reads the archive into the default values that `staged` holds,
/// and gives those values to `destination`.
///
/// cereal remembers the addresses of some objects, so each element must be loaded where it will
/// stay. If the list can keep its addresses, the two lists swap their contents first. The old
/// elements then lie in `staged`, and are swapped back if the load fails. Otherwise the elements
/// are loaded in `staged`, and `destination` takes over that memory.
template <class Archive, class Destination, class Staged, class HandleType>
LoadResult load_values(Archive& archive, Destination& destination, Staged& staged,
                       const Layout<HandleType>& layout, const AddWatch<Staged>& watch) {
    using T = typename Staged::Value;
    if constexpr (Destination::moves_loaded_elements()) {
        if (destination.can_keep_addresses(staged)) {
            const auto spare = std::make_unique<Room<T>>(); // an element may not fit on the stack
            const auto exchange = [&] {
                detail::swap_in_place<Staged>(destination, destination.allocator, staged,
                                              staged.allocator, *spare);
            };
            const std::size_t old_capacity = destination.ledger.pool.capacity;
            destination.grow_to_hold(staged);
            detail::expect_replaceable(destination.ledger);
            exchange();
            Rollback put_back([&] {
                detail::expect_replaceable(destination.ledger);
                exchange();
                destination.ledger.pool.capacity = old_capacity;
            });
            detail::archive_elements(
                archive, layout, [&](HandleType handle) -> auto& {
                    STABLE_LIST_ASSERT(
                        destination.ledger.pool.is_live_handle(handle.bits()),
                        "stable_list: cereal load: an element erased another that was "
                        "yet to be loaded; erase it after the load");
                    return destination.storage.values[handle.index()];
                });
            put_back.cancel();
            detail::begin_replacing(destination.ledger);
            return {};
        }
    }
    detail::archive_elements(
        archive,
        layout, [&](HandleType handle) -> auto& { return staged.storage.values[handle.index()]; });
    LoadResult result = watch.verdict();
    if (result) {
        destination.take(staged);
    }
    return result;
}

} // namespace detail
} // namespace stable_list

// These functions are in namespace cereal, as cereal's own are. That leaves the names `save` and
// `load` free for a game to use.
namespace cereal {

template <class Archive, class T, class Tag, class Index, class Generation>
void CEREAL_SAVE_FUNCTION_NAME(Archive& archive,
                               const stable_list::BasicHandle<T, Tag, Index, Generation>& handle) {
    const std::uint32_t index = handle.index();
    const std::uint32_t generation = handle.generation();
    archive(CEREAL_NVP(index), CEREAL_NVP(generation));
}

template <class Archive, class T, class Tag, class Index, class Generation>
void CEREAL_LOAD_FUNCTION_NAME(Archive& archive,
                               stable_list::BasicHandle<T, Tag, Index, Generation>& handle) {
    Index index = 0;
    Generation generation = 0;
    stable_list::detail::archive_number<std::uint32_t>(archive, "index", index);
    stable_list::detail::archive_number<std::uint32_t>(archive, "generation", generation);
    handle = handle.from_parts(index, generation);
}

template <class Archive, class T, class Options, class Allocator>
void CEREAL_SAVE_FUNCTION_NAME(Archive& archive,
                               const stable_list::StableList<T, Options, Allocator>& list) {
    auto layout = stable_list::export_layout(list);
    stable_list::detail::archive_layout(archive, layout);
    stable_list::detail::archive_elements(archive, layout,
                                          [&](auto handle) -> const T& { return list[handle]; });
}

/// Loads a list that is `identical` to the saved list. Bad data throws `cereal::Exception`, and the
/// list keeps its elements. `T` needs a default constructor.
template <class Archive, class T, class Options, class Allocator>
void CEREAL_LOAD_FUNCTION_NAME(Archive& archive,
                               stable_list::StableList<T, Options, Allocator>& list) {
    namespace ours = stable_list::detail;
    ours::expect_loadable(list);
    ours::CerealLoad level;
    stable_list::Layout<stable_list::Handle<T, Options>> layout;
    ours::archive_layout(archive, layout);

    const ours::DefaultValue<T> make_value{};
    const auto load_values = [&](auto& destination, auto& staged, const auto& watch) {
        return ours::load_values(archive, destination, staged, layout, watch);
    };
    ours::expect_loaded(
        ours::restore_with(list, layout, make_value, level.left(), level.is_nested(), load_values));
}

template <class Archive, class HandleType, class V, class Allocator>
void CEREAL_SAVE_FUNCTION_NAME(Archive& archive,
                               const stable_list::HandleMap<HandleType, V, Allocator>& map) {
    namespace ours = stable_list::detail;
    std::size_t capacity = map.capacity();
    auto generations = ours::generations_in(map);
    ours::archive_map_layout<HandleType>(archive, capacity, generations);
    ours::archive_entries(archive, map);
}

template <class Archive, class HandleType, class V, class Allocator>
void CEREAL_LOAD_FUNCTION_NAME(Archive& archive,
                               stable_list::HandleMap<HandleType, V, Allocator>& map) {
    namespace ours = stable_list::detail;
    ours::CerealLoad level;
    std::size_t saved_capacity = 0;
    std::vector<typename HandleType::generation_type> generations;
    ours::archive_map_layout<HandleType>(archive, saved_capacity, generations);

    const ours::DefaultValue<V> make_value{};
    const auto load_values = [&](auto& staged) { ours::archive_entries(archive, staged); };
    ours::expect_loaded(
        ours::restore_map(map, saved_capacity, generations, make_value, level.left(), load_values));
}

template <class Archive, class HandleType, class Key, class Allocator>
void CEREAL_SAVE_FUNCTION_NAME(Archive& archive,
                               const stable_list::Groups<HandleType, Key, Allocator>& groups) {
    auto image = stable_list::detail::GroupsImage<HandleType, Key>::of(groups);
    stable_list::detail::archive_groups(archive, image);
}

template <class Archive, class HandleType, class Key, class Allocator>
void CEREAL_LOAD_FUNCTION_NAME(Archive& archive,
                               stable_list::Groups<HandleType, Key, Allocator>& groups) {
    namespace ours = stable_list::detail;
    ours::expect_loadable(groups);
    ours::CerealLoad level;
    ours::GroupsImage<HandleType, Key> image;
    ours::archive_groups(archive, image);
    ours::expect_loaded(image.restore(groups, level.left()));
}

} // namespace cereal

#endif // STABLE_LIST_ADAPTERS_CEREAL_HPP
