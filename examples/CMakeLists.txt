stable_list_program(stage stage/main.cpp)
stable_list_program(layers layers.cpp)
stable_list_program(tiles tiles.cpp)

if(nlohmann_json_FOUND)
  stable_list_program(scene scene/main.cpp)
  target_link_libraries(scene PRIVATE nlohmann_json::nlohmann_json)
endif()

find_package(SDL2 QUIET)
if(TARGET SDL2::SDL2)
  stable_list_program(invaders invaders/main.cpp)
  target_link_libraries(invaders PRIVATE SDL2::SDL2)
else()
  message(NOTICE "SDL2 is not installed: leaving out the invaders example")
endif()

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  stable_list_program(hot_reload hot_reload/host.cpp)
  target_link_libraries(hot_reload PRIVATE ${CMAKE_DL_LIBS})
  foreach(build 1 2)
    add_library(game_${build} MODULE hot_reload/game.cpp)
    target_link_libraries(game_${build} PRIVATE stable_list_strict)
    target_compile_definitions(game_${build} PRIVATE GAME_BUILD=${build})
    # A "unique" symbol, which g++ makes of any inline static, would stop dlclose from unloading.
    target_compile_options(game_${build} PRIVATE -fvisibility=hidden
                           $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  endforeach()
endif()
