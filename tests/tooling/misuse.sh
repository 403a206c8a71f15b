# Misuse gives a compile error whose first complaint says what is wrong, and few others.
source "$(dirname "$0")/common.sh"

most_errors=2
declarations=
flags=()

# refused EXPECTED_TEXT STATEMENTS
refused() {
    cat > misuse.cpp <<END
#include <stable_list.hpp>
using namespace stable_list;
struct Point { int x, y; };
struct Uncached : DefaultOptions { static constexpr bool order_cache = false; };
$declarations
void misuse([[maybe_unused]] StableList<int>& list) { $2; }
END
    LC_ALL=C "$CXX" -std=c++17 ${flags[@]+"${flags[@]}"} -I"$root/include" -fsyntax-only misuse.cpp 2> errors &&
        die "this compiled: $2"
    grep 'error' errors | head -1 | grep -qE "$1" || { cat errors; die "no \"$1\" for: $2"; }
    (($(grep -c ' error: ' errors) <= most_errors)) || { cat errors; die "a flood of errors for: $2"; }
}

refused 'must derive from stable_list::DefaultOptions' 'struct Mine {}; StableList<int, Mine> mine(8)'
refused 'must be uint8_t, uint16_t or uint32_t' \
    'struct Mine : DefaultOptions { using Index = int; }; Handle<int, Mine> handle'
refused 'Inline<N> needs N from 1' \
    'struct Mine : DefaultOptions { using Index = std::uint8_t; using Storage = Inline<300>; };
     StableList<int, Mine> mine'
refused 'Handle<float' 'list.contains(Handle<float>{})'
refused 'Handle<.*(Point|Mine)' \
    'struct Mine : DefaultOptions { using Tag = Point; }; list.contains(Handle<int, Mine>{})'
refused 'must take \(T&\) or \(handle, T&\)' 'list.for_each([](Point&) {})'
refused 'on a const list' 'std::as_const(list).for_each([](int&) {})'
refused 'must return nothing or stable_list::Walk' 'list.for_each([](int&) { return true; })'
refused 'must take \(T&\) or \(handle, T&\)' 'list.remove_if([](Point) { return true; })'
refused 'must take a handle and return a T' 'list.push_back_with([] { return 1; })'
refused 'cannot be made from these arguments' 'list.emplace_back(Point{})'
refused 'stable_list: .*key' 'list.sort_by_key([](int) { return Point{}; })'
refused 'ordered\(\) needs order_cache' 'auto view = StableList<int, Uncached>().ordered()'
refused 'must return an integer' 'auto hash = state_hash(list, [](int) { return 0.5; })'
refused 'RawCodec needs a trivially copyable' \
    'struct Named { std::string name; }; auto bytes = save_snapshot(StableList<Named>(1), RawCodec{})'
refused 'field by field in a codec' 'auto bytes = save_snapshot(StableList<Point>(1))'

# Each mistake with a class hierarchy gives exactly one error.
most_errors=1
declarations='
struct Actor {
    virtual ~Actor() = default;
    virtual void act() = 0;
protected:
    Actor() = default;
    Actor(const Actor&) = default;
    Actor& operator=(const Actor&) = default;
};
struct Rat : Actor { void act() override {} };
struct Open { virtual ~Open() = default; };
struct Door : Open {};
using Actors = StableList<Polymorphic<Actor, 64>>;
using Fixed = StableList<Pinned<Actor, 64>>;'

refused 'too large.*raise Size' 'struct Big : Rat { char bytes[992]; }; Actors().emplace_back<Big>()'
grep -qE '\b1000' errors || { cat errors; die "the error does not show the size needed"; }
refused 'too large.*raise Size' 'struct Big : Rat { char bytes[992]; }; Fixed().push_back(Big())'
refused 'lower its alignas' 'struct alignas(32) Wide : Rat {}; Actors().emplace_back<Wide>()'
refused 'derive it from Base' 'Actors().emplace_back<Door>()'
refused 'derive it from Base' 'Actors().push_back(Door())'
refused 'derive it from Base' 'Actors().push_back_with([](auto) { return Door(); })'
refused 'override its pure virtual' 'Actors().emplace_back<Actor>()'
refused 'give it a virtual destructor' 'Polymorphic<Point, 64> held = Point()'
refused 'cannot be made from these arguments' 'Actors().emplace_back<Rat>(1, 2)'
refused 'which type to build; write emplace_back<Type>' 'Actors().emplace_back(1, 2)'
refused 'could slice it; write emplace_back<Type>' 'Rat rat; Actors().push_back(rat)'
refused 'could slice it; write emplace_back<Type>' 'Actors all; all.push_back(all.front())'
refused 'protected: Base' 'StableList<Polymorphic<Open, 64>>().emplace_back<Door>()'
refused 'protected: Base' 'StableList<Pinned<Open, 64>>().push_back(Door())'
refused 'or use Pinned' 'struct Sole : Rat { std::unique_ptr<int> own; }; Actors().push_back(Sole())'
refused 'cannot be moved; write emplace_back<Type>' \
    'struct Stuck : Rat { std::atomic<int> count{}; }; Fixed().push_back(Stuck())'
refused 'cannot be copied.*use Polymorphic' 'Fixed all; Fixed copy = all'
refused 'cannot be copied.*use Polymorphic' 'Fixed all, copy; copy = all'
refused 'cannot be copied.*use Polymorphic' 'Fixed all, more; append_all(all, more)'
refused 'cannot be copied.*use Polymorphic' 'Fixed().push_back(Pinned<Actor, 64>(Rat()))'
refused 'use Polymorphic' 'Fixed().take({})'
refused 'use a StableList<Polymorphic' 'StableList<Open>().push_back(Door())'
refused 'use a StableList<Polymorphic' 'StableList<Open>().emplace_back<Door>()'
refused 'use a StableList<Polymorphic' 'StableList<Open>().resize(2, Door())'
refused 'use a StableList<Polymorphic' 'StableList<Open>().push_back_with([](auto) { return Door(); })'
refused 'use a StableList<Polymorphic' 'StableList<Open>().push_back(Polymorphic<Open, 64>(Door()))'

# So does each mistake with fields, with a Registry, or with a codec's version or tag.
hierarchy=$declarations
# refused_fields EXPECTED_TEXT MEMBERS BODY_OF_FIELDS [PARAMETER]
refused_fields() {
    declarations="struct Mine { $2; template <class F> void fields(${4:-F& f}) { $3; } };"
    refused "$1" 'auto bytes = save_value(Mine{}); Reader in(nullptr, 0); auto mine = in.read<Mine>()'
}
refused_fields 'use a handle' 'Point* target' 'f("target", target)'
refused_fields 'may be const' 'const int id = 0' 'f("id", id)'
refused_fields 'must be a string literal' 'int id; char name[8]' 'f(name, id)'
refused_fields 'must take f by reference' 'int id' 'f("id", id)' 'F f'
declarations='struct Mine { explicit Mine(int); template <class F> void fields(F&) {} };'
refused 'by its default constructor' 'Reader in(nullptr, 0); auto mine = in.read<Mine>()'
declarations='struct Mine { const char* text; template <class F> void fields(F& f) { f("text", text); } };'
refused 'std::string for text' 'auto bytes = save_value(Mine{})'

declarations="$hierarchy"'
struct Mole : Rat { char depth; template <class F> void fields(F& f) { f("depth", depth); } };
Registry<Actors::value_type> types;'
refused 'a fields\(\) of its own' 'struct Big : Mole { double more; }; types.add<Big>("big")'
refused 'a fields\(\) of its own' \
    'struct Padded : Mole { char more; }; static_assert(sizeof(Padded) == sizeof(Mole));
     types.add<Padded>("padded")'
refused 'a fields\(\) of its own' 'struct Last final : Mole { char more; }; types.add<Last>("last")'
refused 'needs a public .*fields' 'types.add<Rat>("rat")'
refused 'must be derived from' 'types.add<Door>("door")'
refused "pass the constructor's arguments" 'types.add<Mole>("mole", 1, 2)'
refused 'pass a Registry' 'auto bytes = save_snapshot(Actors())'
flags=(-fno-rtti)
refused 'needs RTTI' 'types.add<Mole>("mole")'
flags=()

declarations='struct Codec { void write(Writer&, int) const; int read(Reader&) const; };'
refused 'version must be a public' 'class Mine : public Codec { int version = 1; }; auto bytes = save_value(1, Mine())'
refused 'tag must be a public' 'class Mine : public Codec { const char* tag = ""; }; auto bytes = save_value(1, Mine())'
refused 'version must be an integer' 'struct Mine : Codec { double version = 1.1; }; auto bytes = save_value(1, Mine())'
