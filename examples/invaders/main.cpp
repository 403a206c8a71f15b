// Invaders: the window, the keys and the save file.
#include "saves.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace {

constexpr const char* usage = R"(Usage: invaders [--headless LAST_FRAME SAVE_TO [RESUME_FROM]]
Arrows move and Space fires. F5 saves to invaders.save, F9 loads it, and holding R rewinds.
--headless plays a script without a window, and saves the result.
)";

struct Painter {
    SDL_Renderer* renderer;

    void draw(const Rect& rect) const { fill('g', {rect.x, rect.y, rect.width, rect.height}); }

    void draw(const Bitmap& bitmap) const {
        const auto& [width, scale, pixels] = picture_of(bitmap.id);
        int at = 0;
        for (const char colour : pixels) {
            if (colour != ' ') {
                fill(colour,
                     {bitmap.x + at % width * scale, bitmap.y + at / width * scale, scale, scale});
            }
            ++at;
        }
    }

    void fill(char colour, SDL_Rect area) const {
        constexpr std::string_view names = "kwrygcpbd";
        constexpr SDL_Color colours[] = {
            {12, 12, 30, 255},    {240, 240, 250, 255}, {240, 70, 60, 255},
            {250, 205, 70, 255},  {80, 210, 110, 255},  {70, 200, 235, 255},
            {220, 110, 240, 255}, {62, 68, 112, 255},   {44, 48, 86, 255}};
        const SDL_Color chosen = colours[names.find(colour)];
        SDL_SetRenderDrawColor(renderer, chosen.r, chosen.g, chosen.b, chosen.a);
        SDL_RenderFillRect(renderer, &area);
    }
};

/// Writes beside the old save and then replaces it, so that a failure cannot destroy it.
bool save_file(const Game& game, const std::string& path) {
    const std::vector<std::byte> bytes = save_game(game);
    std::ofstream file(path + ".new", std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()),
               static_cast<std::streamsize>(bytes.size()));
    file.close();
    std::error_code error;
    if (file) {
        std::filesystem::rename(path + ".new", path, error);
    }
    if (!file || error) {
        std::fprintf(stderr, "%s: cannot write the file\n", path.c_str());
    }
    return file && !error;
}

bool load_file(Game& game, const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    std::ostringstream contents;
    contents << file.rdbuf();
    const std::string bytes = contents.str();
    const stable_list::LoadResult result = load_game(game, bytes.data(), bytes.size());
    if (!result) {
        std::fprintf(stderr, "%s: %s\n", path.c_str(),
                     file ? result.message().c_str() : "cannot open the file");
    }
    return static_cast<bool>(result);
}

/// False when the player quits.
bool handle_events(Game& game) {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
        const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
        if (event.type == SDL_QUIT || key == SDLK_ESCAPE) {
            return false;
        }
        if (key == SDLK_F5) {
            save_file(game, "invaders.save");
        } else if (key == SDLK_F9) {
            load_file(game, "invaders.save");
        }
    }
    return true;
}

int play() {
    Game game;
    History history;
    const SDL_Rect screen{0, 0, game.stage.width(), game.stage.height()};
    SDL_Window* window = nullptr;
    Painter painter{nullptr};
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(3 * screen.w, 3 * screen.h, 0, &window, &painter.renderer) !=
            0) {
        std::fprintf(stderr, "Cannot open a window: %s\n", SDL_GetError());
        return 1;
    }
    SDL_RenderSetLogicalSize(painter.renderer, screen.w, screen.h);
    const Uint8* const held = SDL_GetKeyboardState(nullptr);
    while (handle_events(game)) {
        const Uint32 start = SDL_GetTicks();
        if (held[SDL_SCANCODE_R] != 0) {
            history.rewind(game);
        } else {
            if (game.lives != 0) { // so that rewinding after the end goes straight back to play
                history.remember(game);
            }
            game.update({held[SDL_SCANCODE_RIGHT] - held[SDL_SCANCODE_LEFT],
                         held[SDL_SCANCODE_SPACE] != 0});
        }
        SDL_SetWindowTitle(window, game.lives != 0
                                       ? "Invaders: F5 saves, F9 loads, R rewinds"
                                       : "Game over: hold Space to play, or R to rewind");
        painter.fill('k', screen);
        game.stage.draw(painter);
        SDL_RenderPresent(painter.renderer);
        SDL_Delay(16 - std::min<Uint32>(SDL_GetTicks() - start, 16));
    }
    SDL_DestroyRenderer(painter.renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}

int play_script(int last_frame, const char* save_to, const char* resume_from) {
    Game game;
    if (resume_from != nullptr && !load_file(game, resume_from)) {
        return 1;
    }
    while (game.frame < last_frame) {
        game.update(scripted_input(game.frame));
    }
    std::printf("frame %d, score %d, lives %d, %zu objects on the stage\n", game.frame, game.score,
                game.lives, game.stage.children().size());
    return save_file(game, save_to) ? 0 : 1;
}

} // namespace

int main(int count, char** arguments) {
    if (count == 1) {
        return play();
    }
    if ((count == 4 || count == 5) && arguments[1] == std::string_view("--headless")) {
        const std::string_view digits = arguments[2];
        int last_frame = 0;
        const auto [end, error] =
            std::from_chars(digits.data(), digits.data() + digits.size(), last_frame);
        if (error == std::errc{} && *end == '\0') {
            return play_script(last_frame, arguments[3], arguments[4]);
        }
    }
    std::fputs(usage, stderr);
    return 2;
}
