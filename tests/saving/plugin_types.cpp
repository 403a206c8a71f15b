// A shared library that hides its symbols, and so has a `type_info` of its own for each type.
#include "support/plugin_types.hpp"

void plugin::add_bolt(Spells& spells) {
    spells.add<Bolt>("bolt");
}

void plugin::make_bolt(std::unique_ptr<Spell>& spell, int power) {
    auto bolt = std::make_unique<Bolt>();
    bolt->power = power;
    spell = std::move(bolt);
}
