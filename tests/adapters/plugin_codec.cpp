// Half of a codec, in a shared library that hides its symbols, as a hot-reloaded game's does.
#include "support/plugin_actor.hpp"

void write_pet(stable_list::JsonWriter& out, const Pet& pet) {
    out.write("name", pet.name);
    out.write("follows", pet.follows);
}

void read_pet(stable_list::JsonReader& in, Pet& pet) {
    pet = {in.read<std::string>("name"), in.read<stable_list::Handle<Pet>>("follows")};
}
