#ifndef STABLE_LIST_SAVING_SNAPSHOT_HPP
#define STABLE_LIST_SAVING_SNAPSHOT_HPP

#include "codec.hpp"
#include "snapshot_contents.hpp"

#include <cstddef>
#include <type_traits>
#include <vector>

// Each call takes a `StableList` or a `HandleMap`. A loaded list is `identical` to the saved one.

namespace stable_list {

/// Appends a snapshot. If the codec throws, the buffer is as it was.
template <class Container, class Codec = detail::NoCodec>
void save_snapshot(const Container& source, Writer& out, Codec&& codec = {}) {
    detail::Envelope::write(out, detail::label_of(source, codec),
                            [&] { detail::write_contents(source, out, codec); });
}

template <class Container, class Codec = detail::NoCodec,
          std::enable_if_t<!std::is_same_v<std::decay_t<Codec>, Writer>, int> = 0>
[[nodiscard]] std::vector<std::byte> save_snapshot(const Container& source, Codec&& codec = {}) {
    std::vector<std::byte> bytes;
    Writer out(bytes);
    stable_list::save_snapshot(source, out, codec);
    return bytes;
}

/// Loads the reader's next snapshot, or fails the reader too and changes nothing.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, Reader& in, Codec&& codec = {}) {
    return detail::load(destination, in, codec, false);
}

/// Loads data that is one snapshot and no more, or fails and changes nothing.
template <class Container, class Codec = detail::NoCodec>
LoadResult load_snapshot(Container& destination, const void* data, std::size_t size,
                         Codec&& codec = {}) {
    Reader in(data, size);
    return detail::load(destination, in, codec, true);
}

} // namespace stable_list

#endif // STABLE_LIST_SAVING_SNAPSHOT_HPP
