#include <stable_list.hpp>

int main() {
    stable_list::StableList<int> list(4);
    const auto handle = list.push_back(7);
    return list[handle] == 7 ? 0 : 1;
}
