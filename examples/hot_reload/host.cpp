// Runs a frame each time Enter is pressed, and reloads the game whenever its library has changed.
#include "game_api.hpp"

#include <dlfcn.h>
#include <unistd.h>
#ifdef __ELF__
#include <link.h>
#endif

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>

namespace {

std::string contents_of(const std::string& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

/// `dlopen` maps a library that the linker has only half written, and the host then dies of SIGBUS.
/// An ELF file ends with its section headers. The macOS loader makes such a check itself.
bool is_cut_short([[maybe_unused]] const std::string& code) {
#ifdef __ELF__
    ElfW(Ehdr) header{};
    code.copy(reinterpret_cast<char*>(&header), sizeof header);
    return code.rfind(ELFMAG, 0) == 0 &&
           (code.size() < sizeof header ||
            code.size() < header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize);
#else
    return false;
#endif
}

class Game {
public:
    explicit Game(std::string path) : path_(std::move(path)) {}
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    ~Game() { close(); }

    /// Opens a private copy, so that the linker may overwrite the original at any time.
    bool open(const std::string& code) {
        if (is_cut_short(code)) {
            std::cerr << "cannot open " << path_ << ": it is only partly written\n";
            return false;
        }
        close();
        const std::string copy = (path_.find('/') == std::string::npos ? "./" : "") + path_ + "." +
                                 std::to_string(getpid()) + "." + std::to_string(++copies_);
        std::ofstream(copy, std::ios::binary) << code;
        library_ = dlopen(copy.c_str(), RTLD_NOW);
        unlink(copy.c_str());
        api = library_ != nullptr ? static_cast<GameApi*>(dlsym(library_, "game_api")) : nullptr;
        if (api == nullptr) {
            std::cerr << "cannot open " << path_ << ": " << dlerror() << '\n';
        }
        return api != nullptr;
    }

    bool resume(const std::string& code, const std::vector<std::byte>& snapshot) {
        if (!open(code)) {
            return false;
        }
        const stable_list::LoadResult result = api->load(snapshot);
        if (!result) {
            std::cout << "the new build refused the state: " << result.message() << '\n';
        }
        return static_cast<bool>(result);
    }

    const GameApi* api = nullptr;

private:
    void close() {
        if (library_ != nullptr) {
            dlclose(library_);
        }
    }

    std::string path_;
    void* library_ = nullptr;
    int copies_ = 0;
};

} // namespace

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: hot_reload LIBRARY\n";
        return 2;
    }
    std::string running = contents_of(argv[1]);
    std::string newest = running;
    Game game(argv[1]);
    if (!game.open(running)) {
        return 1;
    }
    const SpriteHandle player = game.api->start(); // kept across every reload

    for (std::string line; std::getline(std::cin, line); std::cout.flush()) {
        if (std::string code = contents_of(argv[1]); code != newest) {
            newest = std::move(code);
            const std::vector<std::byte> snapshot = game.api->save();
            if (game.resume(newest, snapshot)) {
                running = newest;
            } else if (!game.resume(running, snapshot)) {
                return 1;
            }
        }
        game.api->run_frame(player);
    }
}
