// The bodies that the fuzzers and the seeded tests share. Each returns what went wrong, or "".
#ifndef TESTS_FUZZ_CHECKS_HPP
#define TESTS_FUZZ_CHECKS_HPP

#include <cstddef>
#include <cstdint>
#include <string>

/// Reads the bytes as a kind of list and a series of operations, and compares it with a model.
std::string check_operations(const std::uint8_t* data, std::size_t size);

/// Reads the bytes as a snapshot, with its checksums repaired, and then as a layout to restore.
std::string check_loading(const std::uint8_t* data, std::size_t size);

/// Reads the bytes as the text of a scene or a state.
std::string check_json(const std::uint8_t* data, std::size_t size);

#endif // TESTS_FUZZ_CHECKS_HPP
