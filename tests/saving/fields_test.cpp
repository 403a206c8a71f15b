#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/golden_fields.hpp"
#include "support/snapshots.hpp"

#include <stdexcept>

namespace fields_test {
namespace {

using dungeon::Colour;
using dungeon::ColourCodec;
using dungeon::Item;
using dungeon::Items;

template <class Value, class... Codec>
LoadResult open(Value& value, const Bytes& bytes, const Codec&... codec) {
    return load_value(value, bytes.data(), bytes.size(), codec...);
}

std::size_t times_in(const Bytes& bytes, const std::string& word) {
    const std::string text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    std::size_t count = 0;
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        ++count;
    }
    return count;
}

/// A snapshot of one value with `fields`, whose contents are these parts.
template <class... Parts>
Bytes forged(const Parts&... parts) {
    Bytes body;
    Writer(body).write_each(3 + 4, 0, 0, "<fields>", 0, parts...);
    return sealed(body);
}

/// Lists the fields that `plan` spells, so that one type can stand for each release of a game.
struct Patched {
    static inline std::string plan;
    int a = -1;
    int b = -2;
    int c = -3;

    template <class Fields>
    void fields(Fields& f) {
        for (const char step : plan) {
            if (step == 'a') {
                f("a", a);
            } else if (step == 'b') {
                f("b", b);
            } else if (step == 'c') {
                f("c", c);
            } else if (step == 'B') {
                f("renamed", b);
            } else {
                int dropped = 0;
                f("b", dropped);
            }
        }
    }
};

/// The three members after a save by one plan and a load by another, or else the load's message.
std::string after_patch(const char* saved, const char* loaded) {
    Patched::plan = saved;
    const Bytes bytes = save_value(Patched{1, 2, 3});
    Patched::plan = loaded;
    Patched value{7, 8, 9};
    const LoadResult result = open(value, bytes);
    const std::string members = stable_list::detail::joined(value.a, " ", value.b, " ", value.c);
    CHECK((result || (members == "7 8 9" && result.error() == LoadError::bad_value)));
    return result ? members : result.message();
}

template <class Member>
struct Box {
    Member member{};

    template <class Fields>
    void fields(Fields& f) {
        f("member", member);
    }
};

template <class Member, class Codec>
struct Coded {
    Member member{};

    template <class Fields>
    void fields(Fields& f) {
        f("member", member, Codec{});
    }
};

/// Saves an `Item` by hand, as a game did before the type had `fields`.
struct ItemCodec {
    void write(Writer& out, const Item& item) const { out.write_each(item.name, item.weight); }
    Item read(Reader& in) const { return {in.read<std::string>(), in.read<int>()}; }
};

TEST_CASE("a field that was added anywhere keeps what the constructor gave it") {
    CHECK(after_patch("abc", "abc") == "1 2 3");
    CHECK(after_patch("bc", "abc") == "-1 2 3");
    CHECK(after_patch("ac", "abc") == "1 -2 3");
    CHECK(after_patch("ab", "abc") == "1 2 -3");
    CHECK(after_patch("", "abc") == "-1 -2 -3");
}

TEST_CASE("a removed field loads into a local variable, and otherwise the message says to do so") {
    CHECK(after_patch("abc", "a-c") == "1 -2 3");
    for (const char* saved : {"bac", "abc", "acb"}) {
        const std::string message = after_patch(saved, "ac");
        CHECK(mentions(message, "field \"b\" of "));
        CHECK(mentions(message, "Patched"));
        CHECK(mentions(message, "local variable"));
    }
}

TEST_CASE("a renamed or reordered field fails the load, which names it") {
    CHECK(mentions(after_patch("abc", "aBc"), "field \"b\""));
    CHECK(mentions(after_patch("abc", "bac"), "field \"b\""));
    CHECK(mentions(after_patch("abc", "acb"), "field \"c\""));
}

struct Fickle {
    int runs = 0;

    template <class Fields>
    void fields(Fields& f) {
        if (++runs == 1) {
            f("runs", runs);
        }
    }
};

TEST_CASE("a save asserts if an object lists a name twice, or lists other names each time") {
    Patched::plan = "aba";
    CHECK_ASSERTS("lists a name twice", save_value(Patched()));
    CHECK_ASSERTS("must change nothing", save_value(Fickle()));
}

TEST_CASE("a field whose kind has changed fails the load, which names both kinds") {
    Box<float> real{1.5F};
    const LoadResult result = open(real, save_value(Box<int>{4}));
    CHECK(result.error() == LoadError::bad_value);
    CHECK(mentions(result.message(), "field \"member\""));
    CHECK(mentions(result.message(), "saved as \"int\", and is now \"float\""));
    CHECK(real.member == 1.5F);
    CHECK(mentions(open(real, forged(0, "", 1, "member", "double", 0.5)).message(), "\"double\""));
}

TEST_CASE("integers and enums of any width are one kind, and each value must fit") {
    Box<dungeon::Weather> narrow;
    CHECK(open(narrow, save_value(Box<int>{200})));
    CHECK(narrow.member == dungeon::Weather::wet);
    for (const int misfit : {256, -1}) {
        const std::string message = open(narrow, save_value(Box<int>{misfit})).message();
        CHECK((mentions(message, "field \"member\"") && mentions(message, "out of range")));
    }
}

struct Named {
    std::string label;

    template <class Fields>
    void fields(Fields& f) {
        f("name", label);
    }
};
struct Split : Named {
    long long mass = 0;

    template <class Fields>
    void fields(Fields& f) {
        Named::fields(f);
        f("weight", mass);
    }
};

TEST_CASE("a file knows nothing of the C++ types that saved it") {
    const Bytes bytes = save_value(Item{"axe", 5});
    Split split;
    REQUIRE(open(split, bytes));
    CHECK((split.label == "axe" && split.mass == 5));
    CHECK(save_value(split) == bytes);
}

using Short = std::variant<int, Item>;
using Long = std::variant<int, Item, std::variant<float, bool>>;

TEST_CASE("a variant may gain an alternative at its end, but may not lose one") {
    Box<std::vector<Long>> grown;
    REQUIRE(open(grown, save_value(Box<std::vector<Short>>{{4, Item{"axe", 5}}})).message() == "");
    CHECK((grown.member == std::vector<Long>{4, Item{"axe", 5}}));
    Box<std::vector<Short>> shrunk;
    CHECK(mentions(open(shrunk, save_value(grown)).message(), "field \"member\""));

    std::variant<int, bool, float> plain;
    REQUIRE(open(plain, save_value(std::variant<int, bool>(true))));
    CHECK(std::get<bool>(plain));
    CHECK(open(plain, save_value(std::variant<bool, int>(true))).error() == LoadError::wrong_type);
}

TEST_CASE("a load cannot tell that alternatives of one kind were reordered, or a codec changed") {
    Box<std::variant<dungeon::Weather, int>> swapped;
    REQUIRE(open(swapped, forged(0, "", 1, "member", "{int|int}", 0, 200)));
    CHECK(std::get<0>(swapped.member) == dungeon::Weather::wet);
    Coded<Colour, ColourCodec> colour;
    REQUIRE(open(colour, forged(0, "", 1, "member", "codec", 17)));
    CHECK(colour.member.grey == 17);
}

TEST_CASE("what a hand-written codec saved fails with wrong_type, and then loads by that codec") {
    const Bytes file = save_snapshot(dungeon::golden_items(), ItemCodec{});
    Items items;
    CHECK(load(items, file).error() == LoadError::wrong_type);
    REQUIRE(load(items, file, ItemCodec{}));
    CHECK(identical(items, dungeon::golden_items()));
    CHECK(load(items, save_snapshot(items), ItemCodec{}).error() == LoadError::wrong_type);

    Box<Items> world{items};
    CHECK(open(world, save_value(world, ItemCodec{})).error() == LoadError::wrong_type);
}

TEST_CASE("a load notices that one of several parts has lost its codec") {
    struct Both : ItemCodec, ColourCodec {
        using ColourCodec::write;
        using ItemCodec::write;
    };
    Box<std::pair<Colour, Item>> field;
    CHECK(open(field, save_value(field, Both{}), ColourCodec{}).error() == LoadError::wrong_type);
    std::pair<Item, Named> whole;
    CHECK(open(whole, save_value(whole, ItemCodec{})).error() == LoadError::wrong_type);
}

/// A hand-written codec, around a type that has `fields`.
struct WrappingCodec {
    void write(Writer& out, const Colour& colour) const { out.write(Item{"grey", colour.grey}); }
    Colour read(Reader& in) const { return {in.read<Item>().weight}; }
};

TEST_CASE("a hand-written codec may write fields, and never takes older bytes for them") {
    Colour colour;
    REQUIRE(open(colour, save_value(Colour{5}, WrappingCodec{}), WrappingCodec{}));
    CHECK(colour.grey == 5);
    CHECK(open(colour, save_value(Colour{0}, ColourCodec{}), WrappingCodec{}).error() ==
          LoadError::wrong_type);
}

TEST_CASE("the codec of the call reaches any depth, and a field's own codec comes before it") {
    Box<Box<std::vector<Colour>>> deep;
    const Bytes bytes = save_value(Box<Box<std::vector<Colour>>>{{{{1}, {2}}}}, ColourCodec{});
    REQUIRE(open(deep, bytes, ColourCodec{}));
    CHECK(deep.member.member.at(1).grey == 2);

    Coded<Colour[2], WrappingCodec> own;
    const Bytes wrapped = save_value(Coded<Colour[2], WrappingCodec>{{{3}, {4}}}, ColourCodec{});
    CHECK(times_in(wrapped, "grey") == 2);
    REQUIRE(open(own, wrapped, ColourCodec{}));
    CHECK(own.member[1].grey == 4);
}

TEST_CASE("a pointer is saved by its codec") {
    static const char* const names[] = {"first", "second"};
    struct NameCodec {
        void write(Writer& out, const char* name) const { out.write(name == names[1]); }
        const char* read(Reader& in) const { return names[in.read<bool>() ? 1 : 0]; }
    };
    Coded<const char*, NameCodec> loaded;
    REQUIRE(open(loaded, save_value(Coded<const char*, NameCodec>{names[1]})));
    CHECK((loaded.member == names[1]));
}

TEST_CASE("a field that RawCodec saves must keep its size and its byte order") {
    using Raw = Coded<Colour, stable_list::RawCodec>;
    Raw raw;
    REQUIRE(open(raw, save_value(Raw{{77}})));
    CHECK(raw.member.grey == 77);
    const bool is_little = stable_list::detail::little_endian();
    CHECK(open(raw, forged(0, "", 1, "member", is_little ? "raw4" : "raw4be", 0.0F)));
    CHECK_FALSE(open(raw, forged(0, "", 1, "member", is_little ? "raw4be" : "raw4", 0.0F)));
    CHECK_FALSE(open(raw, forged(0, "", 1, "member", is_little ? "raw8" : "raw8be", 0.0F)));
}

TEST_CASE("a char array is a string that must fit, and another array must keep its length") {
    Box<char[4]> text{"old"};
    REQUIRE(open(text, forged(0, "", 1, "member", "string", "full")));
    CHECK(save_value(text) == forged(0, "", 1, "member", "string", "full"));
    CHECK(mentions(open(text, forged(0, "", 1, "member", "string", "large")).message(),
                   "5 bytes does not fit in 4"));
    Box<int[2]> numbers;
    CHECK(mentions(open(numbers, forged(0, "", 1, "member", "[int]", 3, 1, 2, 3)).message(),
                   "an array of 3"));
}

struct Roomy {
    Items items{8};
    Item spare{"stick", 2};

    template <class Fields>
    void fields(Fields& f) {
        f("member", items);
        f("spare", spare);
    }
};

TEST_CASE("a list or an object that is a member keeps what its owner's constructor gave it") {
    Roomy roomy;
    REQUIRE(open(roomy, save_value(Box<Items>{dungeon::golden_items()})));
    CHECK((identical(roomy.items, dungeon::golden_items()) && roomy.items.capacity() == 8));
    REQUIRE(open(roomy, forged(0, "", 1, "spare", "fields", 0, "", 1, "weight", "int", 9)));
    CHECK((roomy.spare == Item{"stick", 9}));
}

TEST_CASE("each snapshot, nested or not, holds each list of names once") {
    Roomy roomy;
    roomy.items.resize(8);
    CHECK(times_in(save_snapshot(roomy.items), "weight") == 1);
    CHECK(times_in(save_value(roomy), "weight") == 2);
}

TEST_CASE("outside a snapshot, each write stands alone") {
    const std::vector<Item> items(3, Item{"axe", 5});
    Bytes bytes;
    Writer out(bytes);
    out.write(items);
    CHECK(times_in(bytes, "weight") == 1);
    const std::size_t second = bytes.size();
    out.write(items[0]);
    out.write(items);
    CHECK(times_in(bytes, "weight") == 3);

    Reader in(bytes.data() + second, bytes.size() - second);
    CHECK((in.read<Item>() == items[0]));
    CHECK((in.read<std::vector<Item>>() == items));
    CHECK((in && in.remaining() == 0));
}

/// Cannot be moved, and knows where it was built.
struct Anchored {
    static inline int built = 0;
    static inline int alive = 0;
    static inline int throws_at = -1;
    const Anchored* home = this;
    int number = 0;

    Anchored() {
        ++built;
        ++alive;
    }
    Anchored(const Anchored&) = delete;
    Anchored& operator=(const Anchored&) = delete;
    ~Anchored() { --alive; }

    template <class Fields>
    void fields(Fields& f) {
        f("weight", number);
        if (number == throws_at) {
            throw std::runtime_error("fields threw");
        }
    }
};

TEST_CASE("an element is built once in its final place, and a failure or a throw leaves none") {
    StableList<Anchored> list(3);
    list[list.emplace_back()].number = 1;
    list[list.emplace_back()].number = 2;
    const Bytes bytes = save_snapshot(list);
    Anchored::built = 0;
    REQUIRE(load(list, bytes));
    CHECK((Anchored::built == 2 && Anchored::alive == 2));
    const Anchored* const last = &list.back();
    CHECK((last->home == last && last->number == 2));

    CHECK_FALSE(load(list, save_snapshot(dungeon::golden_items())));
    Anchored::throws_at = 2;
    CHECK_THROWS_WITH(static_cast<void>(load(list, bytes)), "fields threw");
    Bytes buffer;
    Writer out(buffer);
    CHECK_THROWS_WITH(save_snapshot(list, out), "fields threw");
    Anchored::throws_at = -1;
    CHECK((Anchored::alive == 2 && &list.back() == last && list.validate()));
    save_snapshot(list, out);
    CHECK(buffer == bytes);
}

struct Branch {
    std::vector<Branch> twigs;

    template <class Fields>
    void fields(Fields& f) {
        f("twigs", twigs);
    }
};

TEST_CASE("objects nest no deeper than max_codec_depth, and the message stays short") {
    Branch root;
    Branch* tip = &root;
    for (int depth = 1; depth < 30; ++depth) {
        tip = &tip->twigs.emplace_back();
    }
    const Bytes bytes = save_value(root);
    stable_list::LoadLimits limits;
    limits.max_codec_depth = 30;
    Reader enough(bytes.data(), bytes.size(), limits);
    CHECK(load_value(root, enough));
    limits.max_codec_depth = 29;
    Reader in(bytes.data(), bytes.size(), limits);
    const LoadResult result = load_value(root, in);
    CHECK(result.error() == LoadError::over_limit);
    CHECK((mentions(result.message(), "max_codec_depth") && result.message().size() < 1000));
}

TEST_CASE("field names beyond the first 4,096 fall under max_capacity") {
    const auto error_with = [](std::size_t names, std::size_t max_capacity) {
        const Bytes bytes = forged(0, "", std::vector<std::pair<std::string, std::string>>(names));
        Reader in(bytes.data(), bytes.size(), {max_capacity});
        Item item;
        return load_value(item, in).error();
    };
    CHECK(error_with(4000, 0) == LoadError::bad_value); // only as `Item` has no such fields
    CHECK(error_with(5000, 0) == LoadError::over_limit);
    CHECK(error_with(5000, 6000) == LoadError::bad_value);
}

TEST_CASE("a false count or number is refused, and allocates little") {
    constexpr int huge = 1'000'000'000;
    for (const Bytes& bytes :
         {forged(huge), forged(1), forged(0, huge), forged(0, "", huge), forged(0, "", 1, huge, 0),
          forged(0, "", 1, "twigs", huge), forged(0, "", 1, "twigs", "[fields]", huge)}) {
        Branch branch;
        LoadResult result;
        CHECK(heap_use_of([&] { result = open(branch, bytes); }).bytes < 4000);
        CHECK(result.error() == LoadError::invalid_contents);
    }
}

TEST_CASE("a message gives the path to the bad field, with each type's name") {
    Box<std::vector<Short>> box;
    const std::string message = open(box, forged(0, "", 1, "member", "[{int|fields}]", 2, 0, 0, 1,
                                                 0, "", 1, "weight", "float", 0.0F))
                                    .message();
    CHECK(message.rfind("field \"member\" of ", 0) == 0);
    CHECK(mentions(message, "Box<"));
    CHECK(mentions(message, ": item 1: field \"weight\" of "));
    CHECK(mentions(message, "dungeon::Item: it was saved as \"float\""));
}

TEST_CASE("control bytes and invalid UTF-8 from a file are escaped, and long text is cut") {
    Item item;
    const std::string message =
        open(item, forged(0, "\x1B[2J", 1, "tr\xC3\xB6ll\n\xFF\xC2\x9B", "int", 0)).message();
    CHECK(mentions(message, "field \"tr\xC3\xB6ll\\x0A\\xFF\\xC2\\x9B\" of \"\\x1B[2J\""));
    CHECK(mentions(open(item, forged(0, "", 1, "name", "\xED\xA0\x80\x7F\xE2\x82", 0)).message(),
                   "\"\\xED\\xA0\\x80\\x7F\\xE2\\x82\""));
    CHECK(open(item, forged(0, "", 1, std::string(9000, 'x'), "int", 0)).message().size() < 400);
}

struct Asking : ItemCodec {
    Item read(Reader& in) const {
        static_cast<void>(in.version());
        return ItemCodec::read(in);
    }
};
struct AskingWithVersion : Asking {
    std::uint32_t version = 0;
};
struct Versioned {
    std::uint32_t version = 2;
};

TEST_CASE("version() fails in a list's codec that has none, inside a codec that has one") {
    Coded<Items, Asking> world{dungeon::golden_items()};
    CHECK(open(world, save_value(world)));
    const Bytes bytes = save_value(world, Versioned{});
    CHECK(mentions(open(world, bytes, Versioned{}).message(), "needs a version of its own"));
    Coded<Items, AskingWithVersion> mended;
    CHECK(open(mended, bytes, Versioned{}).message() == "");
}

} // namespace
} // namespace fields_test
