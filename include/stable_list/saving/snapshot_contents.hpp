#ifndef STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP
#define STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP

#include "../detail/support/rollback.hpp"
#include "../handle_map.hpp"
#include "codec.hpp"
#include "envelope.hpp"
#include "restore.hpp"

#include <cstddef>
#include <utility>
#include <vector>

// What lies inside the envelope, for a list and for a map. Both need only their public calls.

namespace stable_list::detail {

/// Whether the load can go on, when `left` values are still to be read.
inline bool values_are_sound(const Reader& in, std::size_t left) noexcept {
    return in && (left != 0 || in.remaining() == 0);
}

/// Why it cannot, after `done` values were read.
inline LoadResult values_failure(const Reader& in, std::size_t done) {
    if (in) {
        return failure(LoadError::bad_value, "the codec left ", in.remaining(),
                       " bytes unread; it must read all that was written");
    }
    if (done == 0) {
        return in.result();
    }
    // A nested list's `too_small` must not pass for the outer one's.
    const bool over_limit = in.result().error() == LoadError::over_limit;
    return failure(over_limit ? LoadError::over_limit : LoadError::bad_value, "element ", done - 1,
                   ": ", in.result().message());
}

template <class T, class Options, class Allocator, class Codec>
Label label_of(const StableList<T, Options, Allocator>& /*list*/, const Codec& codec) {
    return detail::make_label<Handle<T, Options>>(ContainerKind::list, detail::tag_of<T>(codec),
                                                  detail::version_of(codec));
}

template <class T, class Options, class Allocator, class Codec>
void write_contents(const StableList<T, Options, Allocator>& list, Writer& out, Codec& codec) {
    const Layout<Handle<T, Options>> layout = stable_list::export_layout(list);
    out.write(layout.capacity);
    out.write(layout.wrap_generations);
    Envelope::write_array(out, layout.generations);
    for (const auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        Envelope::write_array(out, *group);
    }
    const auto write_one = [&](Handle<T, Options> handle) {
        detail::write_value(codec, out, list[handle]);
        return true;
    };
    detail::for_each_live(layout, write_one, Access::elements(list));
}

template <class T, class Options, class Allocator, class Codec>
LoadResult read_contents(StableList<T, Options, Allocator>& list, Reader& in, Codec& codec) {
    Layout<Handle<T, Options>> layout;
    layout.capacity = in.read<std::size_t>();
    layout.wrap_generations = in.read<bool>();
    Envelope::read_array(in, layout.generations);
    for (auto* group : {&layout.order, &layout.detached, &layout.free_stack}) {
        Envelope::read_array(in, *group);
    }
    const std::size_t count = layout.order.size() + layout.detached.size();
    if (!values_are_sound(in, count)) {
        return detail::values_failure(in, 0);
    }
    std::size_t done = 0;
    bool sound = true;
    const auto make_value = [&](Handle<T, Options> /*handle*/, LoadResult& result) -> T {
        // Judged on the way out, so that an immovable value is returned where it is made.
        const Rollback judge([&] {
            sound = values_are_sound(in, count - ++done);
            if (!sound) {
                result = {LoadError::bad_value, {}};
            }
        });
        return detail::read_value<T>(codec, in);
    };
    const bool takes_saved_capacity = list.capacity() == 0 && list.full();
    LoadResult result =
        stable_list::restore(list, layout, make_value,
                             Access::input(in).spend(takes_saved_capacity ? layout.capacity : 0));
    return sound ? result : detail::values_failure(in, done);
}

template <class HandleType, class V, class Allocator, class Codec>
Label label_of(const HandleMap<HandleType, V, Allocator>& /*map*/, const Codec& codec) {
    return detail::make_label<HandleType>(ContainerKind::handle_map, detail::tag_of<V>(codec),
                                          detail::version_of(codec));
}

/// By slot, up to the last entry; 0 where there is none.
template <class HandleType, class V, class Allocator>
auto generations_in(const HandleMap<HandleType, V, Allocator>& map) {
    std::vector<typename HandleType::generation_type> generations;
    for (const auto item : map) {
        generations.resize(item.handle.index());
        generations.push_back(item.handle.generation());
    }
    return generations;
}

template <class HandleType, class V, class Allocator, class Codec>
void write_contents(const HandleMap<HandleType, V, Allocator>& map, Writer& out, Codec& codec) {
    out.write(map.capacity());
    Envelope::write_array(out, detail::generations_in(map));
    for (const auto item : map) {
        detail::write_value(codec, out, item.value);
    }
}

template <class HandleType, class V, class Allocator, class Codec>
LoadResult read_contents(HandleMap<HandleType, V, Allocator>& map, Reader& in, Codec& codec) {
    const auto saved_capacity = in.read<std::size_t>();
    std::vector<typename HandleType::generation_type> generations;
    Envelope::read_array(in, generations);
    std::size_t capacity = map.capacity();
    const Demand demand{generations.size(), saved_capacity, map.max_size(), false};
    LoadResult result =
        demand.settle(capacity, Access::input(in).spend(capacity == 0 ? saved_capacity : 0));
    if (!in || !result) {
        return in ? result : in.result();
    }
    HandleMap<HandleType, V, Allocator> staged(capacity, map.get_allocator());
    for (typename HandleType::index_type slot = 0; in && slot < generations.size(); ++slot) {
        if (generations[slot] != 0) {
            staged.insert_or_assign(HandleType::from_parts(slot, generations[slot]),
                                    detail::read_value<V>(codec, in));
        }
    }
    if (!values_are_sound(in, 0)) {
        return detail::values_failure(in, staged.size());
    }
    map = std::move(staged);
    return {};
}

template <class Container, class Codec>
LoadResult load(Container& destination, Reader& in, Codec& codec, bool alone) {
    return Envelope::read(in, detail::label_of(destination, codec), alone, [&](Reader& contents) {
        return detail::read_contents(destination, contents, codec);
    });
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_SNAPSHOT_CONTENTS_HPP
