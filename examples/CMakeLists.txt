stable_list_program(stage stage/main.cpp)
