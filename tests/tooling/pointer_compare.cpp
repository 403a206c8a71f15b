// With -fsanitize=address,pointer-compare, ordering a pointer against null stops this program.
#include <stable_list/list.hpp>

int main() {
    // A walk prefetches in the long list, and so compares with another limit.
    for (const std::size_t size :
         {std::size_t{8}, std::size_t{stable_list::detail::prefetch_plan<int>.from_length} + 100}) {
        stable_list::StableList<int> list(size);
        while (!list.full()) {
            list.push_back(static_cast<int>(list.size()));
        }
        int doomed = 2;
        const auto erase_one = [&](stable_list::Handle<int> own, int value) {
            if (value == doomed) {
                list.erase(own); // this interrupts the walk, by clearing its limits
            }
        };
        list.for_each(erase_one);
        doomed = 5;
        list.for_each_reverse(erase_one);
        if (list.size() != size - 2) {
            return 1;
        }
    }
}
