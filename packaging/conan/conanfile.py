"""Packages the checkout that it lies in: conan create packaging/conan"""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, save

# CMakeDeps writes a config of its own. This gives its target what the installed one carries.
MODULE = "share/stable_list/conan.cmake"
MODULE_TEXT = """\
set(stable_list_natvis "${CMAKE_CURRENT_LIST_DIR}/stable_list.natvis")
target_compile_features(stable_list::stable_list INTERFACE cxx_std_17)
target_sources(stable_list::stable_list INTERFACE "${stable_list_natvis}")
target_link_options(stable_list::stable_list INTERFACE "$<$<CXX_COMPILER_ID:MSVC>:/NATVIS:${stable_list_natvis}>")
"""


class StableListRecipe(ConanFile):
    name = "stable_list"
    description = "An ordered list with stable handles that walks almost like an array"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"  # only so that CMake can run the install

    @property
    def checkout(self) -> Path:
        return Path(self.recipe_folder).parent.parent

    def set_version(self) -> None:
        header = (self.checkout / "include/stable_list/version.hpp").read_text()
        self.version = ".".join(re.findall(r"#define \w+_(?:MAJOR|MINOR|PATCH) (\d+)", header))

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "LICENSE", "cmake/*", "debuggers/*", "include/*"):
            copy(self, pattern, self.checkout, self.export_sources_folder, excludes="build")

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["STABLE_LIST_BUILD_TESTS"] = False
        toolchain.cache_variables["STABLE_LIST_BUILD_EXAMPLES"] = False
        toolchain.generate()

    def build(self) -> None:
        CMake(self).configure()

    def package(self) -> None:
        CMake(self).install()
        save(self, Path(self.package_folder, MODULE), MODULE_TEXT)

    def package_id(self) -> None:
        self.info.clear()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.set_property("cmake_build_modules", [MODULE])
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
        self.cpp_info.builddirs = ["share/cmake/stable_list"]
