#include "support/testing.hpp"

#include "support/counting_new.hpp"
#include "support/fragile.hpp"
#include "support/snapshots.hpp"

namespace {

/// Loads into a list that is in use, and checks that the load fails cheaply and harmlessly.
template <class List = StableList<char>, class... Codec>
LoadResult refusal(const Bytes& bytes, Codec... codec) {
    List list(8);
    list.erase(list.emplace_back());
    list.emplace_back();
    const List before = list;
    LoadResult result;
    CHECK(heap_use_of([&] { result = load(list, bytes, codec...); }).bytes < 100'000);
    CHECK_FALSE(result);
    CHECK_FALSE(result.message().empty());
    CHECK((identical(list, before) && list.validate()));
    return result;
}

using Slots = std::vector<std::uint32_t>;

/// The body of a snapshot, written from docs/snapshots.md and not by the library.
Bytes body_with(const char* tag, const std::vector<Slots>& arrays, std::uint64_t capacity = 8) {
    Bytes body;
    Writer out(body);
    for (const int kind_or_width : {0, 4, 4}) {
        out.write(kind_or_width);
    }
    out.write(tag);
    out.write(0);
    out.write(capacity);
    out.write(false);
    for (const Slots& numbers : arrays) {
        out.write(numbers.size());
        for (const std::uint32_t number : numbers) {
            append_little_endian(body, number, 4);
        }
    }
    return body;
}

template <class Value>
Bytes followed_by(Bytes body, Value value) {
    Writer(body).write(value);
    return sealed(body);
}

struct Tagged {
    const char* tag;
    int fails_on = 0;

    void write(Writer& out, char letter) const { out.write(letter); }
    char read(Reader& in) const {
        const char letter = in.read<char>();
        if (letter == fails_on) {
            in.fail("not that one");
        }
        return letter;
    }
};

struct FragileCodec {
    void write(Writer& out, const Fragile& fragile) const {
        Fuse::burn();
        out.write(fragile.value);
    }
    Fragile read(Reader& in) const { return in.read<int>(); }
};

} // namespace

TEST_CASE("every truncation and every flipped bit is refused") {
    const Bytes good = save_snapshot(lived_in());
    for (auto end = good.begin(); end != good.end(); ++end) {
        CHECK(refusal(Bytes(good.begin(), end)).error() == LoadError::truncated);
    }
    for (std::size_t bit = 0; bit < 8 * good.size(); ++bit) {
        Bytes bytes = good;
        bytes[bit / 8] ^= std::byte{1} << (bit % 8);
        const LoadError error = refusal(bytes).error();
        CHECK((bit / 8 < 16 || error == LoadError::bad_checksum));
    }
    const Bytes body = body_of(good);
    for (auto end = body.begin(); end != body.end(); ++end) {
        static_cast<void>(refusal(sealed(Bytes(body.begin(), end))));
    }
}

TEST_CASE("a damaged header is told from another kind of file and from a newer format") {
    Bytes bytes = save_snapshot(lived_in());
    CHECK(refusal(sealed(body_of(bytes), 2)).error() == LoadError::newer_format);
    CHECK(refusal(sealed(body_of(bytes), 0)).error() == LoadError::wrong_format);
    CHECK(mentions(refusal(Bytes(100, std::byte{'{'})).message(), "not a snapshot"));
    bytes.push_back({});
    CHECK(mentions(refusal(bytes).message(), "1 bytes follow"));
    bytes[8] = std::byte{23};
    CHECK(mentions(refusal(bytes).message(), "header is damaged"));
}

TEST_CASE("other options are refused") {
    const LoadResult narrow =
        refusal(save_snapshot(lived_in<Widths<std::uint16_t, std::uint32_t>>()));
    CHECK(narrow.error() == LoadError::wrong_options);
    CHECK(mentions(narrow.message(), "16 and 32 bits; the destination has 32 and 32"));
    CHECK(refusal(save_snapshot(lived_in<Widths<std::uint32_t, std::uint8_t>>())).error() ==
          LoadError::wrong_options);
    CHECK(mentions(refusal(save_snapshot(lived_in<Wrapping<Default>>())).message(),
                   "wrap_generations"));
}

TEST_CASE("another type is refused") {
    const Bytes ints = save_snapshot(StableList<int>(2, {1}));
    CHECK(refusal<StableList<float>>(ints).error() == LoadError::wrong_type);
    CHECK(refusal<StableList<unsigned>>(ints).error() == LoadError::wrong_type);
    CHECK(refusal<StableList<short>>(ints).error() == LoadError::wrong_type);
    CHECK(refusal<StableList<std::string>>(ints).error() == LoadError::wrong_type);
    CHECK(refusal<StableList<int>>(ints, stable_list::RawCodec{}).error() == LoadError::wrong_type);
    CHECK(
        refusal(save_snapshot(StableList<int>(2), stable_list::RawCodec{}), stable_list::RawCodec{})
            .error() == LoadError::wrong_type);
    CHECK(refusal(save_snapshot(lived_in(), Tagged{"Tile"}), Tagged{"Sprite"}).message() ==
          R"(it was saved with the tag "Tile"; the destination expects "Sprite")");
    CHECK(mentions(refusal(save_snapshot(stable_list::HandleMap<Handle<char>, char>(2))).message(),
                   "not of a StableList"));
}

TEST_CASE("a correct checksum does not excuse an impossible layout") {
    const auto why = [](const std::vector<Slots>& arrays) {
        const LoadResult result = refusal(followed_by(body_with("<char>", arrays), 'a'));
        CHECK(result.error() == LoadError::invalid_contents);
        return result.message();
    };
    StableList<char> list;
    REQUIRE(load(list, followed_by(body_with("<char>", {{1, 1}, {1}, {}, {0}}), 'a')));

    CHECK(why({{1, 1}, {1, 1}, {}, {0}}) == "slot 1 is listed twice");
    CHECK(why({{1, 1}, {1}, {1}, {0}}) == "slot 1 is listed twice");
    CHECK(why({{1, 1}, {1}, {}, {0, 0}}) == "slot 0 is listed twice");
    CHECK(why({{1, 1}, {1}, {}, {0, 1}}) == "slot 1 is live, yet on the free stack");
    CHECK(mentions(why({{1, 1}, {2}, {}, {0}}), "slot 2 is listed, but is past"));
    CHECK(mentions(why({{1, 0}, {1}, {}, {0}}), "slot 1 has generation 0"));
    CHECK(mentions(why({{1, 1}, {1}, {}, {}}), "slot 0 is neither"));
    CHECK(mentions(why({{0xFFFFFFFF, 1}, {1}, {}, {0}}), "slot 0 is free, yet"));
}

TEST_CASE("no number in a file causes a large allocation") {
    for (const std::uint64_t huge : {std::uint64_t{1} << 30U, ~std::uint64_t{0}}) {
        CHECK(mentions(refusal(followed_by(body_with("<char>", {}), huge)).message(), "count"));
        const Bytes long_string = followed_by(body_with("<string>", {{1}, {0}, {}, {}}), huge);
        CHECK(mentions(refusal<StableList<std::string>>(long_string).message(),
                       "element 0: a count or length"));
    }
    const Bytes roomy = sealed(body_with("<char>", {{}, {}, {}, {}}, (1U << 24U) + 1));
    StableList<char> unsized;
    StableList<char, Growing> growing;
    const HeapUse use = heap_use_of([&] {
        CHECK(load(unsized, roomy).error() == LoadError::over_limit);
        CHECK(load(growing, roomy).error() == LoadError::over_limit);
    });
    CHECK(use.bytes < 100'000);
}

TEST_CASE("lists nest only as deep as the limit") {
    StableList<Folder> list;
    CHECK(load(list, save_snapshot(nested_folders(32), FolderCodec{}), FolderCodec{}));
    const Bytes deeper = save_snapshot(nested_folders(33), FolderCodec{});
    const LoadResult result = refusal<StableList<Folder>>(deeper, FolderCodec{});
    CHECK(result.error() == LoadError::over_limit);
    CHECK(mentions(result.message(), "max_depth"));

    stable_list::LoadLimits limits;
    limits.max_depth = 33;
    Reader in(deeper.data(), deeper.size(), limits);
    CHECK(load_snapshot(list, in, FolderCodec{}));
}

TEST_CASE("a codec that fails, or reads too much or too little, fails the load") {
    const Bytes bytes = save_snapshot(lived_in(), Tagged{""});
    const LoadResult result = refusal(bytes, Tagged{"", 'b'});
    CHECK(result.error() == LoadError::bad_value);
    CHECK(result.message() == "element 1: not that one");
    CHECK(refusal(bytes, Tagged{"", 'd'}).message() == "element 2: not that one");
    CHECK(
        mentions(refusal(followed_by(body_of(bytes), 0), Tagged{""}).message(), "1 bytes unread"));
    CHECK(mentions(refusal(followed_by(body_with("<char>", {{}, {}, {}, {}}), 0)).message(),
                   "unread"));
    CHECK(refusal(sealed(body_with("<char>", {{1}, {0}, {}, {}}))).message() ==
          "element 0: a read went past the end of the data");

    Reader in(bytes.data(), bytes.size());
    StableList<char> list;
    CHECK_FALSE(load_snapshot(list, in, Tagged{"", 'b'}));
    CHECK(load_snapshot(list, in, Tagged{""}).message() == "element 1: not that one");
}

TEST_CASE("a side table is also loaded whole or not at all") {
    using Map = stable_list::HandleMap<Handle<char>, char>;
    Map saved(4);
    put(saved, Handle<char>::from_parts(1, 5), 'a');
    put(saved, Handle<char>::from_parts(3, 6), 'b');
    Map map(4);
    put(map, Handle<char>::from_parts(0, 1), 'z');
    const Bytes bytes = save_snapshot(saved, Tagged{""});
    CHECK(load(map, bytes, Tagged{"", 'a'}).message() == "element 0: not that one");
    CHECK(mentions(load(map, save_snapshot(lived_in())).message(), "not of a HandleMap"));
    const Bytes body = body_of(bytes);
    for (auto end = body.begin(); end != body.end(); ++end) {
        CHECK_FALSE(load(map, sealed(Bytes(body.begin(), end)), Tagged{""}));
    }
    CHECK(map.size() == 1);
    CHECK(map.contains(Handle<char>::from_parts(0, 1)));
}

TEST_CASE("a codec that throws leaves the destination and the buffer as they were") {
    const StableList<Fragile> saved(4, {1, 2, 3});
    const Bytes bytes = save_snapshot(saved, FragileCodec{});
    at_every_throw_point([&](int length) {
        StableList<Fragile> list(4, {9});
        const bool blew = Fuse::blows(length, [&] { CHECK(load(list, bytes, FragileCodec{})); });
        CHECK(identical(list, blew ? StableList<Fragile>(4, {9}) : saved));
        return blew;
    });
    at_every_throw_point([&](int length) {
        Bytes buffer(3);
        Writer out(buffer);
        const bool blew = Fuse::blows(length, [&] { save_snapshot(saved, out, FragileCodec{}); });
        CHECK(buffer.size() == (blew ? 3 : 3 + bytes.size()));
        return blew;
    });
}

TEST_CASE("a saved capacity that the index cannot count is refused") {
    StableList<int, Tiny> list;
    stable_list::Layout<Handle<int, Tiny>> layout;
    layout.capacity = 300;
    CHECK(restore(list, layout, [](auto) { return 0; }).error() == LoadError::over_limit);
}
