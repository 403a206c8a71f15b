stable_list_program(stage stage/main.cpp)
stable_list_program(layers layers.cpp)
