#include "support/preconditions.hpp"

#include "checks.hpp"
#include "support/choices.hpp"
#include "support/composites.hpp"
#include "support/golden.hpp"
#include "support/golden_fields.hpp"
#include "support/golden_worlds.hpp"
#include "support/options.hpp"
#include "support/snapshots.hpp"
#include "support/spoiler.hpp"
#include "support/trees.hpp"

#include <algorithm>
#include <cstring>

namespace {

using stable_list::StableList;

/// Inner snapshots come first, because the checksum of an outer one covers them.
void repair_checksums(Bytes& bytes) {
    namespace detail = stable_list::detail;
    for (std::size_t rest = 24; rest <= bytes.size(); ++rest) {
        std::byte* const start = &bytes[bytes.size() - rest];
        if (std::memcmp(start, "SLST", 4) == 0) {
            const auto claimed = detail::load_number<std::uint64_t>(start + 8);
            const std::uint64_t length = std::clamp<std::uint64_t>(claimed, 24, rest);
            const auto summed = detail::WideInteger{length - 8}.as<std::size_t>();
            detail::copy_little_endian<8>(start + 8, &length, 1);
            const std::uint64_t sum = detail::checksum(start, summed);
            detail::copy_little_endian<8>(start + summed, &sum, 1);
        }
    }
}

/// What loaded must be valid, and stay so through some edits.
template <class T, class Options>
bool works(StableList<T, Options>& list) {
    const bool valid_at_first = list.validate();
    list.erase(list.front_handle());
    for (int round = 0; round < 3 && !list.full(); ++round) {
        list.emplace_front();
    }
    return valid_at_first && list.validate();
}

bool works(dungeon::Actors& actors) {
    const dungeon::Actors copy = actors; // calls into every object, at any depth
    actors.erase(actors.front_handle());
    return copy.validate() && actors.validate();
}

template <class HandleType, class V>
bool works(stable_list::HandleMap<HandleType, V>& map) {
    const auto walked = static_cast<std::size_t>(std::distance(map.begin(), map.end()));
    return walked == map.size() && map.prune(StableList<int>()) == walked && map.empty();
}

bool works(LetterGroups& groups) {
    const bool valid_at_first = groups.validate();
    const StableList<char> list(2, {'a', 'b'});
    groups.set(list, list.front_handle(), -7);
    groups.prune(list);
    return valid_at_first && groups.validate() && groups.count(list, -7) != 0;
}

std::string try_loading_a_value(const Bytes& bytes) {
    std::tuple<StableList<char>, LetterMap, LetterGroups, int> value;
    Reader in(bytes.data(), bytes.size(), {/*max_capacity=*/2000, /*max_depth=*/8});
    auto& [list, map, groups, number] = value;
    const bool sound =
        load_value(value, in)
            ? works(list) && works(groups)
            : list.capacity() + map.capacity() + groups.capacity() == 0 && number == 0;
    return sound ? "" : "a value loaded in part, or is not valid. ";
}

std::string try_loading_a_world(const Bytes& bytes) {
    const dungeon::Types& types = dungeon::types();
    static const Bytes before = save_value(dungeon::World(), types);
    dungeon::World world;
    Reader in(bytes.data(), bytes.size(), {/*max_capacity=*/2000, /*max_depth=*/8});
    const LoadResult result = load_value(world, in, types);
    const Bytes after = save_value(world, types);
    if (!result) {
        const bool is_text = stable_list::detail::printable(result.message()) == result.message();
        return !is_text          ? "a message holds raw bytes. "
               : after != before ? "a refusal changed the world. "
                                 : "";
    }
    const bool sound = load_value(world, after.data(), after.size(), types) &&
                       save_value(world, types) == after && works(world.actors) &&
                       world.teams.validate();
    return sound ? "" : "a world with fields is not valid. ";
}

/// Compares by saving, because a loaded NaN equals nothing.
template <class Container, class... Codec>
std::string try_loading(const Bytes& bytes, Container&& destination, Codec... codec) {
    const Bytes before = save_snapshot(destination, codec...);
    Reader in(bytes.data(), bytes.size(), {/*max_capacity=*/2000, /*max_depth=*/8});
    const LoadResult result = load_snapshot(destination, in, codec...);
    const Bytes after = save_snapshot(destination, codec...);
    if (!result) {
        return result.message().empty() ? "a refusal gave no cause. "
               : after != before        ? "a refusal changed the destination. "
                                        : "";
    }
    if (!load(destination, after, codec...) || save_snapshot(destination, codec...) != after) {
        return "what loaded did not survive a second round trip. ";
    }
    return works(destination) ? "" : "what loaded is not valid. ";
}

/// Reads the snapshots of a list of characters.
struct SpoilerCodec {
    static constexpr const char* tag = "<char>";

    void write(Writer& out, const Spoiler& spoiler) const { out.write(spoiler.letter); }
    Spoiler read(Reader& in) const { return Spoiler(in.read<char>()); }
};

std::string try_loading_spoilers(const Bytes& bytes) {
    SpoiledList destination;
    return try_loading(bytes, destination.list, SpoilerCodec{});
}

using TinyLayout = stable_list::Layout<stable_list::Handle<int, Tiny>>;

/// Mostly possible, so that one flaw at a time gets tried.
TinyLayout chosen_layout(Choices& choices) {
    TinyLayout layout;
    layout.capacity = choices.below(20);
    const auto small_number = [&](std::size_t bound) {
        return static_cast<std::uint8_t>(choices.below(bound));
    };
    for (std::uint8_t slot = 0, used = small_number(12); slot < used; ++slot) {
        layout.generations.push_back(choices.one_in(8) ? std::uint8_t{255} : small_number(256));
        for (auto times = choices.one_in(16) ? choices.below(3) : 1U; times != 0; --times) {
            auto& group = choices.one_in(2)   ? layout.order
                          : choices.one_in(2) ? layout.detached
                                              : layout.free_stack;
            group.insert(group.begin() + small_number(group.size() + 1),
                         choices.one_in(32) ? small_number(256) : slot);
        }
    }
    return layout;
}

/// The rules for a layout, written the slow and obvious way.
bool is_possible(const TinyLayout& layout) {
    std::size_t listed = 0;
    for (std::size_t slot = 0; slot < layout.generations.size(); ++slot) {
        const auto times_in = [&](const std::vector<std::uint8_t>& group) {
            return static_cast<std::size_t>(std::count(group.begin(), group.end(), slot));
        };
        const std::size_t live = times_in(layout.order) + times_in(layout.detached);
        const std::size_t reusable = times_in(layout.free_stack);
        const bool worn_out = layout.generations[slot] == 255;
        if (layout.generations[slot] == 0 ||
            (worn_out ? live > 1 || reusable != 0 : live + reusable != 1)) {
            return false;
        }
        listed += live + reusable;
    }
    return listed == layout.order.size() + layout.detached.size() + layout.free_stack.size();
}

std::string try_restoring(Choices choices) {
    const TinyLayout layout = chosen_layout(choices);
    const bool possible = is_possible(layout);
    StableList<int, Tiny> list;
    if (static_cast<bool>(restore(list, layout, [](auto) { return 1; })) != possible) {
        return "restore misjudged a layout. ";
    }
    const TinyLayout exported = export_layout(list);
    const auto parts = [](const TinyLayout& whole) {
        return std::tie(whole.generations, whole.order, whole.free_stack);
    };
    const bool as_asked = possible ? parts(exported) == parts(layout) : list.full();
    return as_asked && works(list) ? "" : "restore left the wrong list. ";
}

} // namespace

std::string check_loading(const std::uint8_t* data, std::size_t size) {
    Bytes bytes;
    Writer(bytes).write_bytes(data, size);
    repair_checksums(bytes);
    return try_loading(bytes, StableList<char>()) +
           try_loading(bytes, StableList<char, Uncached>(4, {'a', 'b'})) +
           try_loading(bytes, StableList<char, Inlined>(room, {'a'})) +
           try_loading(bytes, StableList<char, Growing>(1, {'a'})) +
           try_loading(bytes, StableList<bool, Wrapping<Tiny>>()) +
           try_loading(bytes, StableList<std::uint32_t>(), stable_list::RawCodec{}) +
           try_loading(bytes, Units(), UnitCodec{}) +
           try_loading(bytes, StableList<Folder>(), FolderCodec{}) +
           try_loading(bytes, stable_list::HandleMap<stable_list::Handle<int>, int>()) +
           try_loading(bytes, StableList<Composite>(), BagCodec{}) +
           try_loading(bytes, StableList<Tree>(), TreeCodec{}) +
           try_loading(bytes, LetterGroups()) + try_loading(bytes, LetterGroups(8, 2)) +
           try_loading(bytes, dungeon::golden_items()) +
           try_loading(bytes, dungeon::golden_actors(), dungeon::types()) +
           try_loading_a_world(bytes) + try_loading_spoilers(bytes) + try_loading_a_value(bytes) +
           try_restoring({data, size});
}
