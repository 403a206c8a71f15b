// Positions, the ordered view and the state hash. Each is timed after a frame, which is not.
#include "cases.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <thread>

namespace {

using Handle = Stable<Sprite>::Handle;

Sizes sizes() {
    return {1024, 131072};
}

struct Stage : World<Stable<Sprite>> {
    using World::World;

    /// Plays a frame, lists the handles in order for the rival, and chooses what to ask about.
    void prepare(bool in_the_middle, std::size_t questions) {
        frame(10, in_the_middle);
        in_order.assign(container.values.handles().begin(), container.values.handles().end());
        asked.resize(questions);
        for (Handle& handle : asked) {
            handle = handles[random.below(size)];
        }
    }

    std::vector<Handle> in_order;
    std::vector<Handle> asked;
};

template <class Work>
void add_after_frame(const char* workload, const char* name, bool in_the_middle,
                     std::size_t questions, Work work) {
    add_case<Stage>(workload, name, sizes(), Age::aged, [=](Stage& stage) {
        stage.prepare(in_the_middle, questions);
        return seconds_for([&] { benchmark::DoNotOptimize(work(stage, stage.container.values)); });
    });
}

/// `answer(stage, handle, another)` gives a number.
template <class Answer>
void add_questions(const char* workload, const char* name, bool in_the_middle,
                   std::size_t questions, Answer answer) {
    add_after_frame(workload, name, in_the_middle, questions, [=](const Stage& stage, auto&) {
        std::size_t sum = 0;
        for (std::size_t i = 0; i < questions; i += 2) {
            sum += answer(stage, stage.asked[i], stage.asked[i + 1]);
        }
        return sum;
    });
}

void add_positions(const char* workload, bool in_the_middle) {
    add_questions(workload, "stable", in_the_middle, 64, [](const Stage& stage, Handle a, Handle) {
        return *stage.container.values.position_of(a);
    });
    add_questions(workload, "find", in_the_middle, 64, [](const Stage& stage, Handle a, Handle) {
        const auto& handles = stage.in_order;
        return static_cast<std::size_t>(std::find(handles.begin(), handles.end(), a) -
                                        handles.begin());
    });
}

template <class Iterator>
void update_heavily(Iterator first, Iterator last) {
    for (; first != last; ++first) {
        float angle = first->angle;
        for (int step = 0; step < 16; ++step) {
            angle = std::sin(angle + static_cast<float>(first->id % 7));
        }
        first->angle = angle;
    }
}

/// Keeps a second thread waiting for half of the work, as a job system does.
class StageWithWorker : public Stage {
public:
    using Stage::Stage;
    StageWithWorker(const StageWithWorker&) = delete;
    StageWithWorker& operator=(const StageWithWorker&) = delete;
    ~StageWithWorker() {
        quits_ = true;
        worker_.join();
    }

    void update() {
        view_ = container.values.ordered();
        has_job_ = true;
        update_heavily(view_->begin(), middle());
        while (has_job_) {
            std::this_thread::yield();
        }
    }

private:
    using View = stable_list::StableList<Sprite>::ordered_view;

    [[nodiscard]] View::iterator middle() const {
        return view_->begin() + static_cast<std::ptrdiff_t>(size / 2);
    }

    std::optional<View> view_;
    std::atomic<bool> has_job_{false};
    std::atomic<bool> quits_{false};
    std::thread worker_{[this] {
        while (!quits_) {
            if (has_job_) {
                update_heavily(middle(), view_->end());
                has_job_ = false;
            }
        }
    }};
};

const Registration positions([] {
    add_positions("position_of", false);
    add_positions("position_of_middle", true);
    add_case<StageWithWorker>("two_threads", "stable", sizes(), Age::aged, [](auto& stage) {
        stage.prepare(false, 0);
        return seconds_for([&] { stage.update(); });
    });
    add_after_frame("two_threads", "range_for", false, 0, [](Stage&, auto& list) {
        update_heavily(list.begin(), list.end());
        return list.size();
    });
});

} // namespace
