#ifndef TESTS_SUPPORT_PLUGIN_TYPES_HPP
#define TESTS_SUPPORT_PLUGIN_TYPES_HPP

#include <stable_list/saving/registry.hpp>

#include <memory>

namespace plugin {

struct Spell {
    virtual ~Spell() = default;
};
struct Bolt : Spell {
    int power = 0;

    template <class Fields>
    void fields(Fields& f) {
        f("power", power);
    }
};
using Spells = stable_list::Registry<std::unique_ptr<Spell>>;

__attribute__((visibility("default"))) void add_bolt(Spells& spells);
__attribute__((visibility("default"))) void make_bolt(std::unique_ptr<Spell>& spell, int power);

} // namespace plugin

#endif // TESTS_SUPPORT_PLUGIN_TYPES_HPP
