#ifndef TESTS_SUPPORT_NOISY_HPP
#define TESTS_SUPPORT_NOISY_HPP

/// Told when a `Noisy` element is built or destroyed, so that it can edit the list just then.
class Listener {
public:
    virtual void on_build() = 0;
    virtual void on_destroy(const void* address, int value) = 0;

    int alive = 0; // copies and temporaries too

protected:
    ~Listener() = default;
};

struct NoVirtuals {};
struct Virtuals {
    Virtuals() = default;
    Virtuals(const Virtuals&) = delete;
    Virtuals& operator=(const Virtuals&) = delete;
    virtual ~Virtuals() = default;
};

/// Copies are only counted, as T may not edit its list while being copied or relocated.
template <class Root>
struct BasicNoisy : Root {
    BasicNoisy(int number, Listener* told) : value(number), listener(told) {
        ++listener->alive;
        listener->on_build();
    }
    BasicNoisy(const BasicNoisy& other) : Root(), value(other.value), listener(other.listener) {
        ++listener->alive;
    }
    BasicNoisy& operator=(const BasicNoisy&) = delete;
    ~BasicNoisy() { // NOLINT(modernize-use-override): only one `Root` has a virtual destructor
        --listener->alive;
        listener->on_destroy(this, value);
    }

    bool operator==(const BasicNoisy& other) const { return value % 3 == other.value % 3; }

    int value;
    Listener* listener;
};
using Noisy = BasicNoisy<NoVirtuals>;
using NoisyBase = BasicNoisy<Virtuals>;

struct AssignableNoisy : NoisyBase {
    using NoisyBase::NoisyBase;
    AssignableNoisy(const AssignableNoisy&) = default;
    AssignableNoisy& operator=(const AssignableNoisy& other) {
        value = other.value;
        return *this;
    }
};

/// Its `NoisyBase` lies behind `extra`, and it has no assignment.
struct VirtualNoisy : virtual NoisyBase {
    VirtualNoisy(int number, Listener* told) : NoisyBase(number, told) {}

    int extra = 0;
};

/// Takes the paths for trivial types. It answers to the same model, so it gets the same handles.
struct Plain {
    Plain(int number, Listener* /*told*/) : value(number) {}
    bool operator==(const Plain& other) const { return value % 3 == other.value % 3; }

    int value;
};

#endif // TESTS_SUPPORT_NOISY_HPP
