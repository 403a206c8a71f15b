#ifndef STABLE_LIST_SAVING_REGISTRY_HPP
#define STABLE_LIST_SAVING_REGISTRY_HPP

#include "object_reader.hpp"
#include "object_writer.hpp"
#include "type_table.hpp"

#include <type_traits>

// `Registry`, the codec that saves each object of a class hierarchy as its real type.
//
// Invariant: the type's name is a part of the object's list of names, so it is saved only once. A
// null pointer is an object with no type and no fields.

namespace stable_list {

/// A codec for a `Polymorphic`, a `Pinned` or a `unique_ptr` to a base class. Each type that you
/// `add` needs `fields`. Any number of threads may save or load through a const `Registry`.
///
///     Registry<Actors::value_type> types;
///     types.add<Rat>("rat");
///     const auto bytes = save_snapshot(actors, types);
template <class Holder>
class Registry
    : public detail::TypeTable<Holder, Registry<Holder>, Writer, const detail::FieldReader> {
    using Table = detail::TypeTable<Holder, Registry, Writer, const detail::FieldReader>;
    using Type = typename Table::Type;

public:
    // These two are templates, so that they take nothing that only converts to a `Holder`.

    template <class Value, std::enable_if_t<std::is_same_v<Value, Holder>, int> = 0>
    void write(Writer& out, const Value& holder) const {
        if constexpr (!detail::is_holder<Holder>) {
            if (holder == nullptr) {
                return detail::write_object(out, Null(), *this);
            }
        }
        this->write_held(out, holder);
    }

    template <class Value, std::enable_if_t<std::is_same_v<Value, Holder>, int> = 0>
    [[nodiscard]] Value read(Reader& in) const {
        const detail::NameScope<detail::SavedNames> scope(detail::Access::input(in).names);
        detail::SavedNames* const names = detail::read_names(in);
        if (names == nullptr) {
            return Table::no_object();
        }
        if (const Type* const type = this->find(names->type, names->type_hint)) {
            return type->read(*this, detail::FieldReader(in, *names, nullptr), *type);
        }
        const bool is_null = names->type.empty() && names->fields.size() == 1;
        if (!is_null) {
            in.fail(Table::unknown_type(names->type));
        } else if constexpr (detail::is_holder<Holder>) {
            in.fail("a null pointer was saved here, but a Polymorphic or a Pinned is never empty");
        }
        return Table::no_object();
    }

private:
    friend Table;

    struct Null {
        template <class Fields>
        void fields(Fields& /*f*/) {}
    };

    template <class Derived>
    void write_object(Writer& out, const Derived& object, const Type& type) const {
        detail::write_labelled_object(out, object, *this, {type.name, type.name_hash});
    }
    template <class Derived>
    void read_object(const detail::FieldReader& fields, Derived& object,
                     const Type& /*type*/) const {
        detail::read_fields(object, fields, *this);
    }
};

} // namespace stable_list

#endif // STABLE_LIST_SAVING_REGISTRY_HPP
