// Objects on a grid with four tiles an object. All keep the objects in a StableList, and differ
// only in how they know what is on each tile.
#include "cases.hpp"
#include "group_walk.hpp"

#include <cmath>
#include <numeric>

namespace {

struct NoHook {};

template <class Hook>
struct Walker : Hook {
    std::uint32_t id;
    std::uint32_t tile; // for the grids that have to be told where it was
    float x, y, speed_x, speed_y;
};

struct ByGroups {
    using Object = Walker<NoHook>;
    using List = stable_list::StableList<Object>;

    ByGroups(std::size_t size, std::size_t tiles) : groups(size, tiles) {}
    void enter(const List& list, List::handle_type handle, Object& /*object*/, std::uint32_t tile) {
        groups.set(list, handle, tile);
    }
    void move(const List& list, List::handle_type handle, Object& /*object*/, std::uint32_t tile) {
        groups.set(list, handle, tile);
    }
    void leave(List::handle_type /*handle*/, Object& /*object*/) {}
    void end_moves(const List& /*list*/) {}
    template <class Visit>
    void visit(const List& list, std::uint32_t tile, Visit visit) const {
        groups.for_each(list, tile, visit);
    }

    stable_list::Groups<List::handle_type, std::uint32_t> groups;
};

/// A leaver's place goes to the last on its tile, so it keeps no order.
struct ByVectors {
    using Object = Walker<NoHook>;
    using List = stable_list::StableList<Object>;

    ByVectors(std::size_t /*size*/, std::size_t count) : tiles(count) {}
    void enter(const List& /*list*/, List::handle_type /*handle*/, Object& object,
               std::uint32_t tile) {
        tiles[object.tile = tile].push_back(&object);
    }
    void move(const List& list, List::handle_type handle, Object& object, std::uint32_t tile) {
        if (tile != object.tile) {
            leave(handle, object);
            enter(list, handle, object, tile);
        }
    }
    void leave(List::handle_type /*handle*/, Object& object) {
        auto& here = tiles[object.tile];
        *std::find(here.begin(), here.end(), &object) = here.back();
        here.pop_back();
    }
    void end_moves(const List& /*list*/) {}
    template <class Visit>
    void visit(const List& /*list*/, std::uint32_t tile, Visit visit) const {
        for (const Object* object : tiles[tile]) {
            visit(*object);
        }
    }

    std::vector<std::vector<const Object*>> tiles;
};

#ifdef HAVE_BOOST_INTRUSIVE
struct ByIntrusiveLists {
    using Object = Walker<Intrusive<Sprite>::Hook>;
    using List = stable_list::StableList<Object>;
    using Tile = boost::intrusive::list<Object, boost::intrusive::constant_time_size<false>>;

    ByIntrusiveLists(std::size_t /*size*/, std::size_t count) : tiles(count) {}
    void enter(const List& /*list*/, List::handle_type /*handle*/, Object& object,
               std::uint32_t tile) {
        tiles[object.tile = tile].push_back(object);
    }
    void move(const List& list, List::handle_type handle, Object& object, std::uint32_t tile) {
        if (tile != object.tile) {
            leave(handle, object);
            enter(list, handle, object, tile);
        }
    }
    void leave(List::handle_type /*handle*/, Object& object) {
        tiles[object.tile].erase(Tile::s_iterator_to(object));
    }
    void end_moves(const List& /*list*/) {}
    template <class Visit>
    void visit(const List& /*list*/, std::uint32_t tile, Visit visit) const {
        for (const Object& object : tiles[tile]) {
            visit(object);
        }
    }

    std::vector<Tile> tiles;
};
#endif

/// Rebuilt each frame by a counting sort, so it cannot be asked between moves.
struct ByCountingSort {
    using Object = Walker<NoHook>;
    using List = stable_list::StableList<Object>;

    ByCountingSort(std::size_t size, std::size_t tiles) : starts(tiles + 1), sorted(size) {}
    void enter(const List& /*list*/, List::handle_type /*handle*/, Object& object,
               std::uint32_t tile) {
        object.tile = tile;
    }
    void move(const List& /*list*/, List::handle_type /*handle*/, Object& object,
              std::uint32_t tile) {
        object.tile = tile;
    }
    void leave(List::handle_type /*handle*/, Object& /*object*/) {}
    void end_moves(const List& list) {
        std::fill(starts.begin(), starts.end(), 0);
        list.for_each_unordered([&](const Object& object) { ++starts[object.tile]; });
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        list.for_each_unordered(
            [&](const Object& object) { sorted[--starts[object.tile]] = &object; });
    }
    template <class Visit>
    void visit(const List& /*list*/, std::uint32_t tile, Visit visit) const {
        for (std::uint32_t at = starts[tile]; at != starts[tile + 1]; ++at) {
            visit(*sorted[at]);
        }
    }

    std::vector<std::uint32_t> starts;
    std::vector<const Object*> sorted;
};

template <class Grid>
struct Field {
    using Object = typename Grid::Object;

    Field(std::size_t count, Age /*always_aged*/)
        : size(count), side(static_cast<std::uint32_t>(std::sqrt(4 * count))), list(count),
          grid(count, std::size_t{side} * side) {
        while (!list.full()) {
            spawn();
        }
        for (int frame = 0; frame < 300; ++frame) {
            move_all();
        }
    }

    float share() { return static_cast<float>(random.below(1U << 16U)) / (1U << 16U); }
    [[nodiscard]] std::uint32_t tile_of(const Object& object) const {
        return static_cast<std::uint32_t>(object.y) * side + static_cast<std::uint32_t>(object.x);
    }

    /// It stays a tile from the edge, and moves up to a tenth of a tile a frame each way.
    void spawn() {
        const auto inner = static_cast<float>(side - 4);
        const auto handle = list.push_back({{},
                                            ++last_id,
                                            0,
                                            2 + share() * inner,
                                            2 + share() * inner,
                                            share() / 5 - 0.1F,
                                            share() / 5 - 0.1F});
        grid.enter(list, handle, list[handle], tile_of(list[handle]));
    }

    std::uint32_t move_all() {
        for (std::size_t deaths = size / 100; deaths != 0; --deaths) {
            const auto victim = list.handle_at_slot(random.below(size));
            grid.leave(victim, list[victim]);
            list.erase(victim);
            spawn();
        }
        const auto edge = static_cast<float>(side - 2);
        list.for_each([&](auto handle, Object& object) {
            object.x += object.speed_x;
            object.y += object.speed_y;
            if (object.x < 2 || object.x > edge) {
                object.speed_x = -object.speed_x;
            }
            if (object.y < 2 || object.y > edge) {
                object.speed_y = -object.speed_y;
            }
            grid.move(list, handle, object, tile_of(object));
        });
        grid.end_moves(list);
        return ids_around(list.front());
    }

    [[nodiscard]] std::uint32_t ids_around(const Object& object) const {
        std::uint32_t sum = 0;
        const std::uint32_t corner = tile_of(object) - side - 1;
        for (std::uint32_t row = corner; row != corner + 3 * side; row += side) {
            for (std::uint32_t tile = row; tile != row + 3; ++tile) {
                grid.visit(list, tile, [&](const Object& other) { sum += other.id; });
            }
        }
        return sum;
    }

    std::size_t size;
    std::uint32_t side;
    typename Grid::List list;
    Grid grid;
    Random random;
    std::uint32_t last_id = 0;
};

template <class Grid>
void add_grid(const char* name) {
    const Sizes sizes{1024, 16384};
    add_case<Field<Grid>>("tiles_move", name, sizes, Age::aged,
                          [](auto& field) { return field.move_all(); });
    add_case<Field<Grid>>("tiles_visit", name, sizes, Age::aged, [](auto& field) {
        std::uint32_t sum = field.move_all();
        for (const auto& object : field.list) {
            sum += field.ids_around(object);
        }
        return sum;
    });
}

template <class Grid>
void add_copy(const char* name) {
    struct Copied : Field<Grid> {
        using Field<Grid>::Field;
        Grid copy = this->grid;
    };
    add_case<Copied>("tiles_copy", name, {1024, 16384}, Age::aged, [](Copied& field) {
        field.copy = field.grid;
        benchmark::ClobberMemory();
        return field.last_id;
    });
}

const Registration grids([] {
    add_grid<ByGroups>("stable");
    add_grid<ByVectors>("tile_vectors");
    add_grid<ByCountingSort>("counting_sort");
#ifdef HAVE_BOOST_INTRUSIVE
    add_grid<ByIntrusiveLists>("intrusive");
#endif
    add_group_walks("group_walk", {1024, 16384});
    add_copy<ByGroups>("stable");
    add_copy<ByVectors>("tile_vectors");
});

} // namespace
