#ifndef STABLE_LIST_SAVING_OBJECT_WRITER_HPP
#define STABLE_LIST_SAVING_OBJECT_WRITER_HPP

#include "codec.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Writes an object that has `fields`: the number of its list of names, and then each value.
// `fields` runs once to hash the names, which the compiler usually folds away, and once to write.
//
// Invariant: a list of names is defined before the first value of the first object that has it.

namespace stable_list::detail {

/// The name under which a `Registry` saves a type. It is empty for any other object.
struct TypeLabel {
    std::string_view name;
    std::uint64_t hash = 0;
};

/// Hashes the names and the kinds of an object's fields, in order.
struct NameHasher {
    std::uint64_t hash;

    template <bool HasOwnCodec, std::size_t Size, class Member, class Codec>
    STABLE_LIST_DETAIL_INLINE void field(const char (&name)[Size], const Member& /*member*/,
                                         Codec& /*codec*/) noexcept {
        constexpr std::uint64_t kind = kind_hash<Member, Codec, Writer, HasOwnCodec>.value;
        hash = hash * xxh::p1 + detail::field_key(kind, name, std::make_index_sequence<Size - 1>());
    }
};

/// Collects the name and the kind of each field.
struct NameCollector {
    std::vector<std::pair<std::string, std::string>> fields;

    template <bool HasOwnCodec, std::size_t Size, class Member, class Codec>
    void field(const char (&name)[Size], const Member& /*member*/, Codec& /*codec*/) {
        add({name, Size - 1}, Kinds<Codec, Writer>::template text<Member, HasOwnCodec>());
    }
    STABLE_LIST_DETAIL_OUTLINE void add(std::string_view name, const std::string& kind) {
        for (const auto& earlier : fields) {
            detail::expect_new_name(earlier.first != name);
        }
        fields.emplace_back(name, kind);
    }
};

/// Writes each field's value. It hashes the names again, to show that they are the same.
struct ValueWriter : NameHasher {
    Writer& out;

    template <bool HasOwnCodec, std::size_t Size, class Member, class Codec>
    STABLE_LIST_DETAIL_INLINE void field(const char (&name)[Size], const Member& member,
                                         Codec& codec) {
        NameHasher::field<HasOwnCodec>(name, member, codec);
        if constexpr (std::is_pointer_v<Member> &&
                      !BinaryCalls<Codec>::template takes<Member, Writer, HasOwnCodec>()) {
            detail::refuse_pointer<Member>(); // `write` would take a `const char*` for a string
        } else if constexpr (HasOwnCodec) {
            detail::write_whole(codec, out, member);
        } else {
            out.write(member, codec);
        }
    }
};

/// Where the list with this hash is, or belongs, in the writer's sorted lists.
inline auto find_names(std::vector<WrittenNames>& lists, std::uint64_t hash) noexcept {
    return std::lower_bound(
        lists.begin(), lists.end(), hash,
        [](const WrittenNames& names, std::uint64_t wanted) { return names.hash < wanted; });
}

/// Writes the number of the list of names that has this hash. Returns false if there is none yet.
inline bool write_known_names(Writer& out, std::uint64_t hash) {
    auto& lists = Access::names(out).lists;
    const auto found = detail::find_names(lists, hash);
    if (found == lists.end() || found->hash != hash) {
        return false;
    }
    out.write(found->number);
    return true;
}

STABLE_LIST_DETAIL_OUTLINE inline void write_new_names(Writer& out, std::uint64_t hash,
                                                       std::string_view type,
                                                       const NameCollector& names) {
    out.write_each(0, type, names.fields.size());
    for (const auto& [name, kind] : names.fields) {
        out.write_each(name, kind);
    }
    auto& lists = Access::names(out).lists;
    lists.insert(detail::find_names(lists, hash), {hash, lists.size() + 1});
}

template <class Object, class Codec>
void write_labelled_object(Writer& out, const Object& object, Codec& codec, TypeLabel type) {
    const NameScope<WrittenNames> scope(Access::names(out));
    const std::uint64_t hash = Fields<NameHasher, Codec>{{type.hash}, codec}.run(object).hash;
    if (STABLE_LIST_DETAIL_RARELY(!detail::write_known_names(out, hash))) {
        detail::write_new_names(out, hash, type.name,
                                Fields<NameCollector, Codec>{{}, codec}.run(object));
    }
    [[maybe_unused]] const std::uint64_t written =
        Fields<ValueWriter, Codec>{{{type.hash}, out}, codec}.run(object).hash;
    STABLE_LIST_ASSERT(written == hash,
                       "stable_list: save: an object's fields() listed other names when it ran "
                       "again; it must change nothing during a save");
}

template <class Object, class Codec>
void write_object(Writer& out, const Object& object, Codec& codec) {
    detail::write_labelled_object(out, object, codec, {});
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_OBJECT_WRITER_HPP
