#ifndef TESTS_SUPPORT_MORTALS_HPP
#define TESTS_SUPPORT_MORTALS_HPP

#include "testing.hpp"

#include <stable_list/saving/snapshot.hpp>

#include <functional>
#include <map>
#include <string>
#include <utility>

/// An element that adds its name to a log when it is destroyed, and then runs `last_words`.
/// A copy does neither. A move hands both over, and renames the source to '_'.
struct Mortal {
    Mortal(char letter = '?', std::string* deaths = nullptr) : name(letter), log(deaths) {}
    Mortal(const Mortal& other) : name(other.name) {}
    Mortal(Mortal&& other) noexcept
        : name(std::exchange(other.name, '_')), log(std::exchange(other.log, nullptr)),
          last_words(std::exchange(other.last_words, nullptr)) {}
    Mortal& operator=(const Mortal&) = delete;
    ~Mortal() {
        if (log != nullptr) {
            *log += name;
        }
        if (last_words) {
            last_words();
        }
    }

    /// Ignores case, so that a log can tell equal elements apart.
    bool operator==(const Mortal& other) const { return (name | ' ') == (other.name | ' '); }

    char name;
    std::string* log = nullptr;
    std::function<void()> last_words;
};

struct MortalCodec {
    void write(stable_list::Writer& out, const Mortal& mortal) const { out.write(mortal.name); }
    Mortal read(stable_list::Reader& in) const { return in.read<char>(); }
};

/// A list of mortals, each named by a letter, and the log of their deaths.
template <class Options = Default>
struct Mortals {
    using List = StableList<Mortal, Options>;

    explicit Mortals(const std::string& names, std::size_t capacity = room) : list(capacity) {
        for (const char name : names) {
            add(name);
        }
    }

    typename List::handle_type add(char name) {
        return handles[name] = list.emplace_back(name, &deaths);
    }
    /// The handle that this name was given, which may be stale by now.
    typename List::handle_type operator[](char name) const { return handles.at(name); }
    void erase(const std::string& names) {
        for (const char name : names) {
            CHECK(list.erase(handles.at(name)));
        }
    }
    [[nodiscard]] std::string order() const {
        CHECK(list.validate());
        std::string names;
        for (const Mortal& mortal : list) {
            names += mortal.name;
        }
        return names;
    }
    /// Adds `count` elements, and gives their slots as digits.
    std::string next_slots(int count) {
        std::string slots;
        for (; count > 0; --count) {
            slots += std::to_string(list.emplace_back().index());
        }
        return slots;
    }

    std::string deaths;
    std::map<char, typename List::handle_type> handles;
    List list;
};

#endif // TESTS_SUPPORT_MORTALS_HPP
