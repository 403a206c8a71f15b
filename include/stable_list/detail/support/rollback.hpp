#ifndef STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP
#define STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP

namespace stable_list::detail {

/// Runs `undo` when the scope ends, unless cancelled. Unlike `catch`, it builds without exceptions.
template <class Undo>
class Rollback {
public:
    explicit Rollback(Undo undo) noexcept : undo_(undo) {}
    Rollback(const Rollback&) = delete;
    Rollback& operator=(const Rollback&) = delete;
    ~Rollback() {
        if (armed_) {
            undo_();
        }
    }

    void cancel() noexcept { armed_ = false; }

private:
    Undo undo_;
    bool armed_ = true;
};

} // namespace stable_list::detail

#endif // STABLE_LIST_DETAIL_SUPPORT_ROLLBACK_HPP
