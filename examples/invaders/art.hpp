// The pictures, as text: each letter is a pixel of that colour, and a space is clear.
#ifndef INVADERS_ART_HPP
#define INVADERS_ART_HPP

#include <array>
#include <string_view>

/// A `Bitmap`'s id. Each invader is followed by its other pose, and `zero` by the other digits.
enum Art : int {
    moth,
    jelly = 2,
    beetle = 4,
    ship = 6,
    shot,
    bomb,
    blast,
    moon,
    zero,
    art_count = 21
};

struct Picture {
    int width;
    int scale;
    std::string_view pixels;

    [[nodiscard]] int rows() const { return static_cast<int>(pixels.size()) / width; }
};

// clang-format off
inline constexpr std::array<Picture, art_count> pictures{{
    {11, 1, "pp  p p  pp" "ppp  p  ppp" "pwpppppppwp" "ppppwpwpppp" " pp ppp pp " "ppp ppp ppp"
            "pp   p   pp"},
    {11, 1, "    p p    " " pp  p  pp " "ppwpppppwpp" " pppwpwppp " "  p ppp p  " " pp ppp pp "
            " p   p   p "},
    {11, 1, "   ccccc   " " ccccccccc " "ccwwcccwwcc" "ccccccccccc" " c  c c  c " " c  c c  c "
            "c  c   c  c"},
    {11, 1, "   ccccc   " " ccccccccc " "ccwwcccwwcc" "ccccccccccc" " c  c c  c " "c  c   c  c"
            " c  c c  c "},
    {11, 1, "   y   y   " "y  yyyyy  y" " yyrryrryy " "  yyyyyyy  " "yyyyy yyyyy" "  yyy yyy  "
            " y  y y  y "},
    {11, 1, "    y y    " "   yyyyy   " "yyyrryrryyy" "  yyyyyyy  " " yyyy yyyy " "y yyy yyy y"
            "    y y    "},
    {11, 1, "     w     " "    wcw    " "w   wcw   w" "w  wwwww  w" "wwwwwwwwwww" "ww wwwww ww"
            "w   r r   w"},
    {1, 1, "wwwcc"},
    {3, 1, " r " "ryr" "ryr" " r "},
    {11, 2, "  r  r   r " "   ryyr r  " "r ryywyyr  " " ryywwwyyrr" "  ryywyyr  " " r  ryyr r "
            "r    r    r"},
    {11, 6, "   bbbbb   " " bbbbbbbbb " " bbddbbbbb " "bbbddbbbdbb" "bbbbbbbbbbb" "bdbbbbbbbbb"
            "bbbbbdddbbb" "bbbbbdddbbb" " bbdbbbbbb " " bbbbbbbbb " "   bbbbb   "},
    {3, 2, "www" "w w" "w w" "w w" "www"}, {3, 2, " w " "ww " " w " " w " "www"},
    {3, 2, "ww " "  w" " w " "w  " "www"}, {3, 2, "ww " "  w" " w " "  w" "ww "},
    {3, 2, "w w" "w w" "www" "  w" "  w"}, {3, 2, "www" "w  " "ww " "  w" "ww "},
    {3, 2, " ww" "w  " "www" "w w" "www"}, {3, 2, "www" "  w" " w " " w " " w "},
    {3, 2, "www" "w w" "www" "w w" "www"}, {3, 2, "www" "w w" "www" "  w" "ww "},
}};
// clang-format on

inline const Picture& picture_of(int id) {
    return pictures.at(static_cast<std::size_t>(id));
}

#endif // INVADERS_ART_HPP
