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

/// Copies are only counted, as T may not edit its list while being copied or relocated.
struct Noisy {
    Noisy(int number, Listener* told) : value(number), listener(told) {
        ++listener->alive;
        listener->on_build();
    }
    Noisy(const Noisy& other) : value(other.value), listener(other.listener) { ++listener->alive; }
    Noisy& operator=(const Noisy&) = delete;
    ~Noisy() {
        --listener->alive;
        listener->on_destroy(this, value);
    }

    bool operator==(const Noisy& other) const { return value % 3 == other.value % 3; }

    int value;
    Listener* listener;
};

/// Takes the paths for trivial types. It answers to the same model, so it gets the same handles.
struct Plain {
    Plain(int number, Listener* /*told*/) : value(number) {}
    bool operator==(const Plain& other) const { return value % 3 == other.value % 3; }

    int value;
};

#endif // TESTS_SUPPORT_NOISY_HPP
