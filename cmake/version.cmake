# Sets `version` from its one source.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../include/stable_list/version.hpp" version_lines
     REGEX "^#define .*_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers . version)
