#ifndef STABLE_LIST_SAVING_OBJECT_READER_HPP
#define STABLE_LIST_SAVING_OBJECT_READER_HPP

#include "../detail/support/type_names.hpp"
#include "codec.hpp"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// Reads into an object that has `fields`. Each call of `f` takes the next saved field if the names
// match, and otherwise leaves its member alone. A saved field that no call takes fails the load.
//
// Invariant: a value is read only by the kind that it was saved with.

namespace stable_list::detail {

/// A load may hold this many field names at once, or `LoadLimits::max_capacity` if that is more.
inline constexpr std::size_t names_always_allowed = 4096;

/// Reads a string, and leaves it in the file's bytes.
inline std::string_view read_text(Reader& in) {
    const std::size_t size = in.read_count();
    return {reinterpret_cast<const char*>(Access::input(in).take(size)), size};
}

/// Reads the list of names that follows the number 0. Any other `number` is an error here.
STABLE_LIST_DETAIL_OUTLINE inline SavedNames* read_new_names(Reader& in, std::size_t number) {
    Input& input = Access::input(in);
    if (input.is_in_snapshot && !input.has_names) {
        input.stop({LoadError::wrong_type,
                    "it was saved by a hand-written codec, and not by fields; "
                    "load it with that codec"});
    } else if (number != 0) {
        input.stop(
            detail::failure(LoadError::invalid_contents, "there is no list of names ", number));
    }
    SavedNames names{detail::read_text(in), {}};
    const std::size_t count = in.read_count(2);
    input.names.field_count += count + 1;
    if (input.names.field_count > names_always_allowed &&
        input.names.field_count > input.limits.max_capacity) {
        input.stop(
            {LoadError::over_limit, "there are more field names than LoadLimits::max_capacity"});
    }
    while (in && names.fields.size() < count) {
        const std::string_view name = detail::read_text(in);
        const std::string_view kind = detail::read_text(in);
        names.fields.push_back({detail::field_key(kind, name), name, kind});
    }
    names.fields.push_back({});
    return in ? &input.names.lists.emplace_back(std::move(names)) : nullptr;
}

/// Reads the start of an object. Returns its names, or null after a failure. The pointer is valid
/// until the next object starts, but the `fields` that it leads to never move.
inline SavedNames* read_names(Reader& in) {
    auto& lists = Access::input(in).names.lists;
    const auto number = in.read<std::size_t>();
    return STABLE_LIST_DETAIL_RARELY(number - 1 >= lists.size())
               ? detail::read_new_names(in, number)
               : &lists[number - 1];
}

/// How many parts of a field of this kind a hand-written codec saves.
inline std::size_t codecs_in(std::string_view kind) noexcept {
    std::size_t count = 0;
    for (auto at = kind.find("codec"); at != std::string_view::npos;
         at = kind.find("codec", at + 1)) {
        ++count;
    }
    return count;
}

/// Reads the fields of one object.
class FieldReader {
public:
    /// `type_name()` names the object's type in a message, unless the file names it.
    FieldReader(Reader& in, SavedNames& names, std::string_view (*type_name)()) noexcept
        : in_(in), next_(names.fields.data()), end_(&names.fields.back()), saved_type_(names.type),
          type_name_(type_name) {}

    /// Call this after `fields` has run.
    STABLE_LIST_DETAIL_INLINE void finish() {
        if (STABLE_LIST_DETAIL_RARELY(next_ != end_)) {
            refuse_next_field();
        }
    }

    template <bool HasOwnCodec, std::size_t Size, class Member, class Codec>
    STABLE_LIST_DETAIL_INLINE void field(const char (&name)[Size], Member& member, Codec& codec) {
        constexpr std::uint64_t kind = kind_hash<Member, Codec, Reader, HasOwnCodec>.value;
        const std::uint64_t key =
            detail::field_key(kind, name, std::make_index_sequence<Size - 1>());
        SavedField* const saved = next_;
        if (STABLE_LIST_DETAIL_RARELY(saved->key != key) &&
            !matches_next({name, Size - 1}, key,
                          Kinds<Codec, Reader>::template text<Member, HasOwnCodec>)) {
            return;
        }
        read_member<HasOwnCodec>(member, codec);
        if (STABLE_LIST_DETAIL_RARELY(!in_)) {
            blame_next_field();
        } else {
            next_ = saved + 1;
        }
    }

private:
    /// An object, an array and a list are read in place, so they keep what their constructors gave
    /// them. Any other member is built apart, and then assigned.
    template <bool HasOwnCodec, class Member, class Codec>
    STABLE_LIST_DETAIL_INLINE void read_member(Member& member, Codec& codec) {
        constexpr Shape shape = shape_of<Member>;
        if constexpr (BinaryCalls<Codec>::template takes<Member, Reader, HasOwnCodec>()) {
            assign(member, [&] { return in_.read_by_codec<Member>(codec); });
        } else if constexpr (has_fields<Member>) {
            detail::read_object(in_, member, codec);
        } else if constexpr (std::is_arithmetic_v<Member> || std::is_enum_v<Member>) {
            member = in_.read<Member>(codec);
        } else if constexpr (shape == Shape::text && std::is_array_v<Member>) {
            if (const std::string problem = detail::copy_text(member, detail::read_text(in_));
                !problem.empty()) {
                in_.fail(problem);
            }
        } else if constexpr (shape == Shape::array) {
            read_items(member, codec);
        } else if constexpr (shape == Shape::snapshot) {
            // The field's kind has been checked. It says all that the tag says, except of a codec.
            const bool checks_tag = kind_hash<Member, Codec, Reader>.mentions_codec;
            static_cast<void>(detail::read_snapshot(member, in_, codec, false, checks_tag));
        } else {
            assign(member, [&] { return in_.read<Member>(codec); });
        }
    }

    template <class Member, class Make>
    void assign(Member& member, Make make) {
        Temporary<Member> value(make);
        if (in_) {
            detail::assign_field(member, value.take());
        }
    }

    template <class Array, class Codec>
    void read_items(Array& items, Codec& codec) {
        in_.expect_count(std::size(items));
        for (std::size_t index = 0; in_ && index < std::size(items); ++index) {
            const std::size_t before = in_.remaining();
            read_member<false>(items[index], codec);
            in_.end_item(before);
            if (!in_) {
                in_.input_.locate(detail::joined("item ", index));
            }
        }
    }

    /// The slow test, for a field that was added since the save, or whose kind has changed.
    STABLE_LIST_DETAIL_OUTLINE bool matches_next(std::string_view name, std::uint64_t key,
                                                 std::string (*spell_kind)()) {
        if (next_ == end_ || next_->name != name) {
            return false;
        }
        const std::string kind = spell_kind();
        if (detail::can_read_as(next_->kind, kind)) {
            next_->key = key; // so that the next object passes the quick test
            return true;
        }
        const bool had_codec = codecs_in(next_->kind) > codecs_in(kind);
        in_.input_.stop(detail::failure(
            had_codec ? LoadError::wrong_type : LoadError::bad_value, "it was saved as ",
            in_quotes(next_->kind), ", and is now ", in_quotes(kind),
            "; read the old kind into a local variable, and give the field a new name"));
        blame_next_field();
        return false;
    }

    STABLE_LIST_DETAIL_OUTLINE void refuse_next_field() {
        in_.fail("the file has this field, but fields() does not list it at this point. Keep the "
                 "names and the order of the fields; to drop one, read it into a local variable");
        blame_next_field();
    }

    /// Adds the field to the failure's path. No later call of `f` will match anything.
    STABLE_LIST_DETAIL_OUTLINE void blame_next_field() {
        in_.input_.locate(detail::joined("field ", in_quotes(next_->name), " of ",
                                         saved_type_.empty() ? std::string(type_name_())
                                                             : in_quotes(saved_type_)));
        next_ = end_;
    }

    Reader& in_;
    SavedField* next_;
    SavedField* end_;
    std::string_view saved_type_;
    std::string_view (*type_name_)();
};

template <class Object, class Codec>
STABLE_LIST_DETAIL_INLINE void read_fields(Object& object, const FieldReader& reader,
                                           Codec& codec) {
    Fields<FieldReader, Codec>{reader, codec}.run(object).finish();
}

template <class Object, class Codec>
void read_object(Reader& in, Object& object, Codec& codec) {
    Input& input = Access::input(in);
    const Nesting nesting(input.limits.max_codec_depth);
    if (STABLE_LIST_DETAIL_RARELY(nesting.is_too_deep())) {
        return input.stop_too_deep();
    }
    const NameScope<SavedNames> scope(input.names);
    if (SavedNames* const names = detail::read_names(in)) {
        detail::read_fields(object, {in, *names, type_name<Object>}, codec);
    }
}

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_OBJECT_READER_HPP
