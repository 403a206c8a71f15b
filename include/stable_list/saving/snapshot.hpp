#ifndef STABLE_LIST_SAVING_SNAPSHOT_HPP
#define STABLE_LIST_SAVING_SNAPSHOT_HPP

#include "codec.hpp"
#include "envelope.hpp"
#include "groups_image.hpp"
#include "object_reader.hpp"
#include "object_writer.hpp"
#include "restore.hpp"

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

// The public calls that save and load binary snapshots, and the contents of each kind of snapshot.
// A list, a `HandleMap`, a `Groups` and a value each have three overloads here: `label_of`,
// `write_contents` and `read_contents`. envelope.hpp adds the header and the checksum.
//
// Invariant: each `read_contents` reads the fields that its `write_contents` wrote, in the same
// order, and fails if any bytes are left over.

namespace stable_list {
namespace detail {

/// Whether the load can go on, when `left` values are still to be read. The reader must not have
/// failed, and no bytes may remain after the last value.
inline bool values_are_sound(const Reader& in, std::size_t left) noexcept {
    return in && (left != 0 || in.remaining() == 0);
}

/// The failure to report when `values_are_sound` is false after `done` values were read.
inline LoadResult values_failure(const Reader& in, std::size_t done) {
    if (in) {
        return detail::failure(LoadError::bad_value, "the codec left ", in.remaining(),
                               " bytes unread; it must read all that was written");
    }
    if (done == 0) {
        return in.result();
    }
    return detail::failure(detail::error_of_outer(in.result()), "element ", done - 1, ": ",
                           in.result().message());
}

/// Calls `restore_values(make_value)` with a `make_value` that reads the next of `count` values. If
/// a value fails to load, the result says which value it was.
template <class T, class Codec, class RestoreValues>
LoadResult read_values(Reader& in, Codec& codec, std::size_t count, RestoreValues restore_values) {
    if (!values_are_sound(in, count)) {
        return detail::values_failure(in, 0);
    }
    struct Progress {
        Reader& in;
        std::size_t left;
        bool is_sound = true;

        STABLE_LIST_DETAIL_INLINE void count_value(LoadResult& so_far) {
            --left;
            if (STABLE_LIST_DETAIL_RARELY(!values_are_sound(in, left))) {
                stop(so_far);
            }
        }
        STABLE_LIST_DETAIL_OUTLINE void stop(LoadResult& so_far) {
            is_sound = false;
            so_far = {LoadError::bad_value, {}}; // `values_failure` adds the message below
        }
    } progress{in, count};
    LoadResult result;
    if constexpr (detail::is_read_by_fields<T, Codec>()) {
        const auto fill = [&](T& value, LoadResult& so_far) {
            detail::read_object(in, value, codec);
            progress.count_value(so_far);
        };
        result = restore_values(Filling<decltype(fill)>{fill});
    } else {
        result = restore_values([&](auto /*handle*/, LoadResult& so_far) -> T {
            // The reader is checked by a destructor, after the `return` has built the value. A
            // check before the `return` would need a named value, which the compiler may move.
            const Rollback count_on_return([&] { progress.count_value(so_far); });
            return detail::read_whole<T>(codec, in);
        });
    }
    return progress.is_sound ? result : detail::values_failure(in, count - progress.left);
}

template <class Stream, class T, class Options, class Allocator, class Codec>
Label label_of(const StableList<T, Options, Allocator>& /*list*/, Codec& codec) {
    return detail::make_label<detail::HandleOf<T, Options>>(
        SnapshotKind::list, detail::tag_of<T, Stream>(codec), detail::version_of(codec));
}

template <class T, class Options, class Allocator, class Codec>
void write_contents(const StableList<T, Options, Allocator>& list, Writer& out, Codec& codec) {
    const Layout<detail::HandleOf<T, Options>> layout = stable_list::export_layout(list);
    detail::for_each_field(layout, [&](const char* /*name*/, const auto& field) {
        Envelope::write_field(out, field);
    });
    const auto write_one = [&](detail::HandleOf<T, Options> handle) {
        detail::write_whole(codec, out, detail::stored_value(list, handle));
        return true;
    };
    detail::for_each_live(layout, Access::elements(list).storage, write_one);
}

template <class T, class Options, class Allocator, class Codec>
LoadResult read_contents(StableList<T, Options, Allocator>& list, Reader& in, Codec& codec) {
    Layout<detail::HandleOf<T, Options>> layout;
    detail::for_each_field(
        layout, [&](const char* /*name*/, auto& field) { Envelope::read_field(in, field); });
    const std::size_t count = layout.order.size() + layout.detached.size();
    return detail::read_values<T>(in, codec, count, [&](const auto& make_value) {
        return detail::restore_with(list, layout, make_value, Access::input(in).limits,
                                    Access::input(in).is_nested);
    });
}

template <class Stream, class HandleType, class V, class Allocator, class Codec>
Label label_of(const HandleMap<HandleType, V, Allocator>& /*map*/, Codec& codec) {
    return detail::make_label<HandleType>(
        SnapshotKind::handle_map, detail::tag_of<V, Stream>(codec), detail::version_of(codec));
}

template <class HandleType, class V, class Allocator, class Codec>
void write_contents(const HandleMap<HandleType, V, Allocator>& map, Writer& out, Codec& codec) {
    out.write(map.capacity());
    const auto generations = detail::generations_in(map);
    Envelope::write_field(out, generations);
    detail::for_each_entry<HandleType>(generations, [&](HandleType handle) {
        STABLE_LIST_ASSERT(map.contains(handle),
                           "stable_list: save_snapshot: a codec erased an entry of the HandleMap "
                           "that it had yet to save; erase it after the save");
        detail::write_whole(codec, out, *map.get(handle));
        return true;
    });
}

template <class HandleType, class V, class Allocator, class Codec>
LoadResult read_contents(HandleMap<HandleType, V, Allocator>& map, Reader& in, Codec& codec) {
    const auto saved_capacity = in.read<std::size_t>();
    std::vector<typename HandleType::generation_type> generations;
    Envelope::read_field(in, generations);
    if (!in) {
        return in.result();
    }
    std::size_t count = 0;
    for (const auto generation : generations) {
        count += generation != 0 ? 1U : 0U;
    }
    return detail::read_values<V>(in, codec, count, [&](const auto& make_value) {
        return detail::restore_map(map, saved_capacity, generations, make_value,
                                   Access::input(in).limits, [](const auto& /*complete*/) {});
    });
}

template <class Stream, class HandleType, class Key, class Allocator, class Codec>
Label label_of(const Groups<HandleType, Key, Allocator>& /*groups*/, Codec& /*unused*/) {
    const NoCodec none;
    return detail::make_label<HandleType>(SnapshotKind::groups, detail::tag_of<Key, Stream>(none),
                                          0);
}

template <class HandleType, class Key, class Allocator, class Codec>
void write_contents(const Groups<HandleType, Key, Allocator>& groups, Writer& out,
                    Codec& /*unused*/) {
    const auto image = GroupsImage<HandleType, Key>::of(groups);
    out.write_each(image.capacity, image.group_count, image.members);
}

template <class HandleType, class Key, class Allocator, class Codec>
LoadResult read_contents(Groups<HandleType, Key, Allocator>& groups, Reader& in,
                         Codec& /*unused*/) {
    const GroupsImage<HandleType, Key> image{in.read<std::size_t>(), in.read<std::size_t>(),
                                             in.read<std::vector<std::pair<HandleType, Key>>>()};
    return values_are_sound(in, 0) ? image.restore(groups, Access::input(in).limits)
                                   : detail::values_failure(in, 0);
}

/// Wraps the argument of `save_value` or `load_value`. The wrapper selects the overloads for a
/// value, so that those two calls can use `save_snapshot` and `load_snapshot`.
template <class Value>
struct AnyValue {
    Value& value;
};

template <class Stream, class Value, class Codec>
Label label_of(AnyValue<Value> /*any*/, Codec& codec) {
    return {SnapshotKind::value, 0, 0, detail::tag_of<std::remove_const_t<Value>, Stream>(codec),
            detail::version_of(codec)};
}

template <class Value, class Codec>
void write_contents(AnyValue<Value> any, Writer& out, Codec& codec) {
    detail::write_whole(codec, out, any.value);
}

template <class Value, class Codec>
LoadResult read_contents(AnyValue<Value> any, Reader& in, Codec& codec) {
    Temporary<Value> staged([&] { return detail::read_whole<Value>(codec, in); });
    if (!values_are_sound(in, 0)) {
        return detail::values_failure(in, 0);
    }
    any.value = staged.take();
    return {};
}

template <class Saved, class Codec>
void write_snapshot(const Saved& source, Writer& out, Codec& codec) {
    Envelope::write(out, detail::label_of<Writer>(source, codec),
                    [&] { detail::write_contents(source, out, codec); });
}

template <class Saved, class Codec>
LoadResult read_snapshot(Saved& destination, Reader& in, Codec& codec, bool alone,
                         bool checks_tag) {
    detail::expect_loadable(destination);
    Label label = detail::label_of<Reader>(destination, codec);
    label.tag.is_checked = checks_tag;
    return Envelope::read(in, label, alone, [&](Reader& contents) {
        Access::input(contents).versions.begin(codec, Access::input(in).versions);
        return detail::read_contents(destination, contents, codec);
    });
}

} // namespace detail

/// Appends a snapshot of a `StableList`, a `HandleMap` or a `Groups` to the writer's buffer. If the
/// codec throws, the buffer is as it was before the call.
template <class Container, class Codec = detail::NoCodec>
void save_snapshot(const Container& source, Writer& out, Codec&& codec = {}) {
    detail::write_snapshot(source, out, codec);
}

/// Returns a snapshot of a `StableList`, a `HandleMap` or a `Groups`.
template <class Container, class Codec = detail::NoCodec,
          std::enable_if_t<!std::is_same_v<std::decay_t<Codec>, Writer>, int> = 0>
[[nodiscard]] std::vector<std::byte> save_snapshot(const Container& source, Codec&& codec = {}) {
    std::vector<std::byte> bytes;
    Writer out(bytes);
    stable_list::save_snapshot(source, out, codec);
    return bytes;
}

/// Loads the reader's next snapshot into a `StableList`, a `HandleMap` or a `Groups`. A loaded list
/// is `identical` to the saved list. A failure leaves `destination` as it was, and also fails the
/// reader.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, Reader& in, Codec&& codec = {}) {
    return detail::read_snapshot(destination, in, codec, false);
}

/// Loads a snapshot into a `StableList`, a `HandleMap` or a `Groups`. The data must be one
/// snapshot, with nothing after it. A loaded list is `identical` to the saved list. A failure
/// leaves `destination` as it was.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, const void* data, std::size_t size,
                         Codec&& codec = {}) {
    Reader in(data, size);
    return detail::read_snapshot(destination, in, codec, true);
}

/// Appends a snapshot of any value that `Writer` or the codec can write, such as a whole world. If
/// the codec throws, the buffer is as it was before the call.
template <class Value, class Codec = detail::NoCodec>
void save_value(const Value& value, Writer& out, Codec&& codec = {}) {
    stable_list::save_snapshot(detail::AnyValue<const Value>{value}, out, codec);
}

/// Returns a snapshot of any value that `Writer` or the codec can write, such as a whole world.
template <class Value, class Codec = detail::NoCodec,
          std::enable_if_t<!std::is_same_v<std::decay_t<Codec>, Writer>, int> = 0>
[[nodiscard]] std::vector<std::byte> save_value(const Value& value, Codec&& codec = {}) {
    return stable_list::save_snapshot(detail::AnyValue<const Value>{value}, codec);
}

/// Loads the reader's next snapshot, which `save_value` must have written. The load builds a new
/// value, and move-assigns it to `value` only on success. A failure also fails the reader.
template <class Value, class Codec = detail::NoCodec>
LoadResult load_value(Value& value, Reader& in, Codec&& codec = {}) {
    detail::AnyValue<Value> any{value};
    return stable_list::load_snapshot(any, in, codec);
}

/// Loads a snapshot that `save_value` wrote. The data must be one snapshot, with nothing after it.
/// The load builds a new value, and move-assigns it to `value` only on success.
template <class Value, class Codec = detail::NoCodec>
LoadResult load_value(Value& value, const void* data, std::size_t size, Codec&& codec = {}) {
    detail::AnyValue<Value> any{value};
    return stable_list::load_snapshot(any, data, size, codec);
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_SNAPSHOT_HPP
