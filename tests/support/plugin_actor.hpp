#ifndef TESTS_SUPPORT_PLUGIN_ACTOR_HPP
#define TESTS_SUPPORT_PLUGIN_ACTOR_HPP

#include <stable_list/adapters/nlohmann_json.hpp>

#include <string>

struct Pet {
    std::string name;
    stable_list::Handle<Pet> follows;
};

extern "C" __attribute__((visibility("default"))) void write_pet(stable_list::JsonWriter& out,
                                                                 const Pet& pet);
extern "C" __attribute__((visibility("default"))) void read_pet(stable_list::JsonReader& in,
                                                                Pet& pet);

#endif // TESTS_SUPPORT_PLUGIN_ACTOR_HPP
