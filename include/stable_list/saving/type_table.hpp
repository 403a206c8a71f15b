#ifndef STABLE_LIST_SAVING_TYPE_TABLE_HPP
#define STABLE_LIST_SAVING_TYPE_TABLE_HPP

#include "../polymorphic.hpp"
#include "field_kinds.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

// What `Registry` and `JsonRegistry` share: the table that finds a derived type by an object or by
// a name, and builds an object of that type for a load.
//
// Invariant: no name and no type is in the table twice. Only `add` writes to the table.

namespace stable_list::detail {

/// The base class that a registry's `Holder` leads to.
template <class Holder>
struct BaseOfHolder {
    static_assert(is_holder<Holder>, "stable_list: a Registry is for a Polymorphic, a Pinned or a "
                                     "unique_ptr to a base class; pass the list's value_type");
    using Type = ElementOf<Holder>;
};
template <class Base>
struct BaseOfHolder<std::unique_ptr<Base>> {
    using Type = Base;
};

/// The class that declares the `fields` of `Derived`.
template <class Owner, class Member>
Owner* owner_of(Member Owner::*member);
template <class Derived, class = void>
struct FieldsOwner {
    using Type = Derived;
};
template <class Derived>
struct FieldsOwner<Derived,
                   decltype(void(detail::owner_of(&Derived::template fields<AnyFields>)))> {
    using Type =
        std::remove_pointer_t<decltype(detail::owner_of(&Derived::template fields<AnyFields>))>;
};

/// A `Type` followed by `Size` bytes, which first fill any padding at the end of `Type`.
template <class Type, std::size_t Size, bool IsFinal = std::is_final_v<Type>>
struct Extended : Type {
    char tail[Size];
};
template <class Type, std::size_t Size>
struct Extended<Type, Size, true> {
#if __has_cpp_attribute(no_unique_address)
    [[no_unique_address]] Type object;
    char tail[Size];
#endif
};

/// Whether `Derived` has data beyond that of its base class `Owner`. `sizeof` alone would miss a
/// small member that lies in the padding of `Owner`.
template <class Derived, class Owner, std::size_t... Sizes>
constexpr bool has_more_data(std::index_sequence<Sizes...> /*unused*/) noexcept {
    if constexpr (std::is_same_v<Derived, Owner> || sizeof(Derived) > sizeof(Owner)) {
        return sizeof(Derived) > sizeof(Owner);
    } else {
        return ((sizeof(Extended<Derived, Sizes + 1>) > sizeof(Extended<Owner, Sizes + 1>)) || ...);
    }
}

/// Whether a registry can save and load a `Derived`. If not, this gives one error, which says why.
template <class Holder, class Derived, class... Args>
constexpr bool can_register() noexcept {
    using Base = typename BaseOfHolder<Holder>::Type;
    using Owner = typename FieldsOwner<Derived>::Type;
    if constexpr (!has_rtti) {
        static_assert(has_rtti && sizeof(Derived) != 0,
                      "stable_list: a Registry needs RTTI; without it, write a codec whose read "
                      "returns the holder");
        return false;
    } else if constexpr (!std::is_convertible_v<Derived*, Base*> ||
                         !(is_holder<Holder> || std::has_virtual_destructor_v<Base>)) {
        static_assert(sizeof(Derived) == 0,
                      "stable_list: a registered type must be derived from the holder's base "
                      "class, which needs a virtual destructor if the holder is a unique_ptr");
        return false;
    } else if constexpr (!has_fields<Derived>) {
        static_assert(has_fields<Derived>, "stable_list: a registered type needs a public "
                                           "`template <class Fields> void fields(Fields& f)`");
        return false;
    } else if constexpr (detail::has_more_data<Derived, Owner>(
                             std::make_index_sequence<alignof(Owner)>())) {
        static_assert(sizeof(Derived) == 0,
                      "stable_list: the type is larger than the class whose fields() it inherits, "
                      "so a save would lose its members; give it a fields() of its own");
        return false;
    } else if constexpr (!std::is_constructible_v<Derived, const Args&...>) {
        static_assert(sizeof(Derived) == 0,
                      "stable_list: a load cannot build the registered type; give it a default "
                      "constructor, or pass the constructor's arguments to add");
        return false;
    } else {
        return true;
    }
}

/// `Self` is the registry. It writes and reads the fields of one object, by `write_object` and
/// `read_object`. `Out` and `In` are the first parameters of those two functions.
template <class Holder, class Self, class Out, class In>
class TypeTable : public RegistryOf<Holder> {
    using Base = typename BaseOfHolder<Holder>::Type;

public:
    /// Saves each `Derived` under `name`. A load builds `Derived(args...)`, and then reads its
    /// fields. The registry keeps copies of `args`, so pass a reference by `std::ref` or
    /// `std::cref`. Asserts if the name is empty, or if the name or the type was added before.
    template <class Derived, class... Args>
    void add([[maybe_unused]] std::string name, [[maybe_unused]] Args&&... args) {
        using Stored = decltype(std::make_tuple(std::forward<Args>(args)...));
        if constexpr (can_add<Derived>(static_cast<Stored*>(nullptr))) {
            const std::uint64_t hash = (TextHash() += name).value;
            insert({std::move(name), hash, detail::static_type_of<Derived>(),
                    std::make_shared<Stored>(std::forward<Args>(args)...), write_as<Derived>,
                    read_as<Derived, Stored>});
        }
    }

protected:
    struct Type {
        std::string name;
        std::uint64_t name_hash;
        const std::type_info* id;
        std::shared_ptr<const void> args;
        void (*write)(const Self& registry, Out& out, const void* object, const Type& type);
        Holder (*read)(const Self& registry, In& in, const Type& type);
    };

    /// Writes the object as its real type. Throws `invalid_argument` if that is not registered.
    void write_held(Out& out, const Holder& holder) const {
        const Base& object = *holder;
        const std::type_info* const id = detail::dynamic_type_of(object);
        auto type = place_of(id);
        if (STABLE_LIST_DETAIL_RARELY(type == types_.end() || type->id != id)) {
            type = find_by_equality(id, holder);
        }
        type->write(static_cast<const Self&>(*this), out,
                    dynamic_cast<const void*>(std::addressof(object)), *type);
    }

    /// The type with this name, or null. `hint` is where to look first, and is set for next time.
    const Type* find(std::string_view name, std::size_t& hint) const noexcept {
        if (hint >= types_.size() || types_[hint].name != name) {
            hint = 0;
            while (hint < types_.size() && types_[hint].name != name) {
                ++hint;
            }
        }
        return hint < types_.size() ? &types_[hint] : nullptr;
    }

    static std::string unknown_type(std::string_view name) {
        return "no type is registered as " + in_quotes(name) +
               "; correct the name, or add the type to the registry";
    }

    /// What a failed read returns. It builds no object, because each would be of a wrong type.
    static Holder no_object() noexcept {
        if constexpr (is_holder<Holder>) {
            return Holder(NoObject());
        } else {
            return nullptr;
        }
    }

private:
    template <class Derived, class... Args>
    static constexpr bool can_add(std::tuple<Args...>* /*stored*/) noexcept {
        return detail::can_register<Holder, Derived, Args...>();
    }

    template <class Derived>
    static void write_as(const Self& registry, Out& out, const void* object, const Type& type) {
        registry.write_object(out, *static_cast<const Derived*>(object), type);
    }
    template <class Derived, class Stored>
    static Holder read_as(const Self& registry, In& in, const Type& type) {
        const Stored& args = *static_cast<const Stored*>(type.args.get());
        const auto fill = [&](Derived& object) { registry.read_object(in, object, type); };
        if constexpr (is_holder<Holder>) {
            return Holder(
                FromResult(), [&] { return std::make_from_tuple<Derived>(args); }, fill);
        } else {
            auto object =
                std::apply([](auto&... each) { return std::make_unique<Derived>(each...); }, args);
            fill(*object);
            return object;
        }
    }

    [[nodiscard]] auto place_of(const std::type_info* id) const noexcept {
        return std::lower_bound(types_.begin(), types_.end(), id,
                                [](const Type& type, const std::type_info* wanted) {
                                    return detail::address_of(type.id) < detail::address_of(wanted);
                                });
    }
    /// Each shared library may have its own `type_info` for a type, at another address.
    STABLE_LIST_DETAIL_OUTLINE auto find_by_equality(const std::type_info* id,
                                                     [[maybe_unused]] const Holder& holder) const {
        const auto found = std::find_if(types_.begin(), types_.end(), [&](const Type& type) {
            return detail::is_same_type(*type.id, *id);
        });
        if (found == types_.end()) {
            std::string_view name = id->name();
            if constexpr (is_holder<Holder>) {
                name = HolderAccess::type_name(holder);
            }
            detail::fail<std::invalid_argument>(
                "save", detail::joined("the type ", shortened(name, 60, 60),
                                       " is not registered; add it to the registry")
                            .c_str());
        }
        return found;
    }

    void insert(Type added) {
        STABLE_LIST_ASSERT(!added.name.empty(),
                           "stable_list: Registry::add: the name is empty; give the type a name");
        for ([[maybe_unused]] const Type& type : types_) {
            STABLE_LIST_ASSERT(type.name != added.name,
                               "stable_list: Registry::add: the name is added twice; give each "
                               "type its own name");
            STABLE_LIST_ASSERT(!detail::is_same_type(*type.id, *added.id),
                               "stable_list: Registry::add: the type is added twice; add it once");
        }
        const auto place = place_of(added.id);
        types_.insert(place, std::move(added));
    }

    std::vector<Type> types_; // sorted by the address of `id`
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_TYPE_TABLE_HPP
