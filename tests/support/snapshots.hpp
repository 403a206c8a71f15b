#ifndef TESTS_SUPPORT_SNAPSHOTS_HPP
#define TESTS_SUPPORT_SNAPSHOTS_HPP

#include <stable_list/saving/snapshot.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

using Bytes = std::vector<std::byte>;
using stable_list::load_value;
using stable_list::LoadError;
using stable_list::LoadResult;
using stable_list::Reader;
using stable_list::save_value;
using stable_list::Writer;

template <class Container, class... Codec>
LoadResult load(Container& destination, const Bytes& bytes, Codec... codec) {
    return stable_list::load_snapshot(destination, bytes.data(), bytes.size(), codec...);
}

inline void append_little_endian(Bytes& bytes, std::uint64_t number, unsigned width) {
    for (unsigned at = 0; at < width; ++at) {
        bytes.push_back(static_cast<std::byte>(number >> (8 * at)));
    }
}

/// Puts any body between a correct header and a correct checksum.
inline Bytes sealed(const Bytes& body, std::uint32_t format_version = 1) {
    Bytes bytes{std::byte{'S'}, std::byte{'L'}, std::byte{'S'}, std::byte{'T'}};
    append_little_endian(bytes, format_version, 4);
    append_little_endian(bytes, body.size() + 24, 8);
    bytes.insert(bytes.end(), body.begin(), body.end());
    append_little_endian(bytes, stable_list::detail::checksum(bytes.data(), bytes.size()), 8);
    return bytes;
}

inline Bytes body_of(const Bytes& snapshot) {
    return {snapshot.begin() + 16, snapshot.end() - 8};
}

/// A tree, so that a snapshot can nest to any depth.
struct Folder {
    std::string name;
    stable_list::StableList<Folder> children;

    friend bool operator==(const Folder& a, const Folder& b) {
        return a.name == b.name && identical(a.children, b.children);
    }
};

struct FolderCodec {
    void write(Writer& out, const Folder& folder) const {
        out.write(folder.name);
        save_snapshot(folder.children, out, *this);
    }
    Folder read(Reader& in) const {
        Folder folder{in.read<std::string>(), {}};
        static_cast<void>(load_snapshot(folder.children, in, *this)); // a failure sticks to `in`
        return folder;
    }
};

/// A list of one folder, inside one folder, and so on: `depth` lists in all.
inline stable_list::StableList<Folder> nested_folders(int depth, std::size_t capacity = 1) {
    stable_list::StableList<Folder> list(capacity);
    if (depth > 1) {
        list.push_back({"folder", nested_folders(depth - 1, capacity)});
    }
    return list;
}

#endif // TESTS_SUPPORT_SNAPSHOTS_HPP
