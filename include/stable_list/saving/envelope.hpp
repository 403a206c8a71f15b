#ifndef STABLE_LIST_SAVING_ENVELOPE_HPP
#define STABLE_LIST_SAVING_ENVELOPE_HPP

#include "reader.hpp"
#include "writer.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

// The envelope is the part that every binary snapshot has around its contents: a header, a label
// that says what the snapshot holds, and a checksum. JSON and cereal use the label too.
//
// Invariant: a snapshot's contents are read only after its length, checksum and label have passed
// their checks.

namespace stable_list::detail {

enum class SnapshotKind : std::uint8_t { list, handle_map, groups, value };

/// The name of the saved type. A load compares the file's tag with the destination's tag.
struct TypeTag {
    TypeTag(std::string name = {}, std::string old_name = {})
        : text(std::move(name)), old_text_without_size(std::move(old_name)) {}

    /// Whether a file with the tag `found` holds this type. A raw tag from release 1.2 is compared
    /// without the size in it.
    [[nodiscard]] bool accepts(std::string found) const {
        const std::size_t raw = found.rfind("<raw ");
        const bool matches = !is_checked || detail::can_read_as(found, text);
        if (matches || raw == std::string::npos) {
            return matches;
        }
        const std::size_t size_at = raw + std::strlen("<raw ");
        const std::size_t size_end = found.find_first_not_of("0123456789 ", size_at);
        if (size_end == size_at) {
            return false;
        }
        found.erase(size_at, size_end - size_at);
        return found == old_text_without_size;
    }

    std::string text;
    /// Release 1.2 put `sizeof` in every raw tag, even for a container, whose size differs between
    /// builds. This field is the tag of release 1.2 without that number. The field is empty if
    /// release 1.2 could not have saved this type.
    std::string old_text_without_size;
    bool is_checked = true; // false if the kind of a field has told the load the type already
};

/// What a snapshot says it holds.
struct Label {
    SnapshotKind kind;
    std::size_t index_bytes;
    std::size_t generation_bytes;
    TypeTag tag;
    std::uint32_t codec_version;
};

template <class HandleType>
Label make_label(SnapshotKind kind, TypeTag tag, std::uint32_t codec_version) {
    return {kind, sizeof(typename HandleType::index_type),
            sizeof(typename HandleType::generation_type), std::move(tag), codec_version};
}

/// Fails if the widths of the handles or the tag differ from those of `expected`. Also fails if a
/// later version of the codec wrote the file.
inline LoadResult compare_labels(const Label& found, const Label& expected) {
    if (found.index_bytes != expected.index_bytes ||
        found.generation_bytes != expected.generation_bytes) {
        return detail::failure(LoadError::wrong_options,
                               "it was saved with Index and Generation of ", 8 * found.index_bytes,
                               " and ", 8 * found.generation_bytes, " bits; the destination has ",
                               8 * expected.index_bytes, " and ", 8 * expected.generation_bytes);
    }
    if (!expected.tag.accepts(found.tag.text)) {
        return detail::failure(LoadError::wrong_type, "it was saved with the tag ",
                               in_quotes(found.tag.text), "; the destination expects ",
                               in_quotes(expected.tag.text));
    }
    if (found.codec_version > expected.codec_version) {
        return detail::failure(LoadError::newer_format, "it was saved by version ",
                               found.codec_version, " of its codec, and this build has version ",
                               expected.codec_version, "; load it with a newer build");
    }
    return {};
}

/// The part of the format that every snapshot shares. docs/snapshots.md gives the bytes.
///
///     | magic | format version | length | label | contents | checksum |
struct Envelope {
    static constexpr char magic[4] = {'S', 'L', 'S', 'T'};
    static constexpr std::uint32_t format_version = 1;
    static constexpr std::size_t length_at = 8;
    static constexpr std::size_t header_size = 16;
    static constexpr std::size_t checksum_size = 8;
    /// Added to the label's kind if the contents hold lists of names. Release 1.4 then refuses the
    /// snapshot, and no load mistakes a hand-written codec's bytes for such a list.
    static constexpr unsigned has_names_flag = 4;

    /// Appends a snapshot whose contents `write_contents()` writes. If `write_contents` throws, the
    /// buffer is cut back to its size before the snapshot.
    template <class WriteContents>
    static void write(Writer& out, const Label& label, WriteContents write_contents) {
        out.flush();
        std::vector<std::byte>& buffer = *out.buffer_;
        const std::size_t start = buffer.size();
        WriteBlock block;
        block.buffer_size = start;
        // Each snapshot has a block of its own. A nested snapshot gives the writer its outer block
        // back at the end.
        WriteBlock* const outer = out.block_;
        out.block_ = &block;
        auto outer_names = std::exchange(out.names_, {{}, 0, 1});
        const Rollback leave([&, outer] {
            out.names_ = std::move(outer_names);
            out.block_ = outer;
            if (outer != nullptr) {
                outer->buffer_size = buffer.size();
            }
        });
        Rollback cut_back([&] { buffer.resize(start); });
        std::uint64_t length = 0; // a placeholder, overwritten once the contents are written
        out.write_numbers(magic, sizeof magic);
        out.write_numbers(&format_version, 1);
        out.write_numbers(&length, 1);
        out.write(label.kind);
        out.write(label.index_bytes);
        out.write(label.generation_bytes);
        out.write(label.tag.text);
        out.write(label.codec_version);
        write_contents();
        out.flush();
        if (!out.names_.lists.empty()) {
            buffer[start + header_size] |= std::byte{has_names_flag << 1U}; // bit 0 is the sign
        }
        length = buffer.size() - start + checksum_size;
        detail::copy_little_endian<sizeof length>(&buffer[start + length_at], &length, 1);
        const std::uint64_t sum = checksum(&buffer[start], buffer.size() - start);
        out.write_numbers(&sum, 1);
        out.flush();
        cut_back.cancel();
    }

    /// Reads the next snapshot. If the snapshot is intact and matches `label`, calls
    /// `read_contents(contents)` with a reader that ends where the contents end. Any failure also
    /// fails `reader`. If `alone` is true, data after the snapshot is an error.
    template <class ReadContents>
    static LoadResult read(Reader& reader, const Label& label, bool alone,
                           ReadContents read_contents) {
        Input& in = Access::input(reader);
        in.stop(inspect_header(in, alone));
        if (in.result) {
            const auto length = WideInteger{length_of(in)}.as<std::size_t>();
            Reader contents(in.take(length) + header_size, length - header_size - checksum_size,
                            in.limits);
            Input& inside = Access::input(contents);
            --inside.limits.max_depth;
            inside.is_nested = in.is_in_snapshot;
            inside.is_in_snapshot = true;
            inside.names.users = 1;
            inside.stop(read_label(contents, label));
            in.stop(contents ? read_contents(contents) : contents.result());
            // All snapshots under one `Reader` share the capacity limit.
            in.limits.max_capacity = inside.limits.max_capacity;
        }
        return in.result;
    }

    /// Writes one field of the contents. A vector is written as its count, and then each number at
    /// its full width. Any other field is written as a plain value.
    template <class Field>
    static void write_field(Writer& out, const Field& field) {
        if constexpr (std::is_class_v<Field>) {
            out.write(field.size());
            out.write_numbers(field.data(), field.size());
        } else {
            out.write(field);
        }
    }

    /// Reads a field that `write_field` wrote.
    template <class Field>
    static void read_field(Reader& in, Field& field) {
        if constexpr (std::is_class_v<Field>) {
            constexpr std::size_t width = sizeof(typename Field::value_type);
            field.resize(in.read_count(width));
            detail::copy_little_endian<width>(
                field.data(), Access::input(in).take(field.size() * width), field.size());
        } else {
            field = in.read<Field>();
        }
    }

private:
    static std::uint64_t length_of(const Input& in) noexcept {
        return load_number<std::uint64_t>(in.next + length_at);
    }

    /// Checks the header, the checksum and the depth of the next snapshot, and consumes no bytes.
    static LoadResult inspect_header(const Input& in, bool alone) {
        const std::size_t size = in.remaining();
        if (size >= sizeof magic && std::memcmp(in.next, magic, sizeof magic) != 0) {
            return {LoadError::wrong_format, "this is not a snapshot: it does not begin with SLST"};
        }
        if (size < header_size) {
            return detail::failure(LoadError::truncated, "the snapshot is cut short at ", size,
                                   " bytes");
        }
        const auto version = load_number<std::uint32_t>(in.next + sizeof magic);
        if (version > format_version) {
            return detail::failure(LoadError::newer_format, "the snapshot has format version ",
                                   version,
                                   ", which is newer than this release of StableList reads");
        }
        const std::uint64_t length = length_of(in);
        if (version == 0 || length < header_size + checksum_size) {
            return {LoadError::wrong_format, "the snapshot's header is damaged"};
        }
        if (length > size) {
            return detail::failure(LoadError::truncated, "the snapshot is cut short at ", size,
                                   " of its ", length, " bytes");
        }
        const auto summed = WideInteger{length - checksum_size}.as<std::size_t>();
        if (checksum(in.next, summed) != load_number<std::uint64_t>(in.next + summed)) {
            return {LoadError::bad_checksum, "the snapshot is damaged: its checksum is wrong"};
        }
        if (alone && length < size) {
            return detail::failure(
                LoadError::wrong_format, size - length,
                " bytes follow the snapshot; use a Reader for a file that holds more");
        }
        if (in.limits.max_depth == 0) {
            return {LoadError::over_limit, "snapshots nest deeper than LoadLimits::max_depth"};
        }
        return {};
    }

    /// Reads the label, sets what `in.version()` returns, and compares the label with `expected`.
    static LoadResult read_label(Reader& in, const Label& expected) {
        const auto kind = in.read<std::uint8_t>();
        Access::input(in).has_names = (kind & has_names_flag) != 0;
        const Label found{static_cast<SnapshotKind>(kind & ~has_names_flag),
                          in.read<std::uint8_t>(), in.read<std::uint8_t>(), in.read<std::string>(),
                          in.read<std::uint32_t>()};
        Access::input(in).versions = {found.codec_version, expected.codec_version};
        if (found.kind != expected.kind) {
            const char* const names[] = {"StableList", "HandleMap", "Groups", "value"};
            return detail::failure(LoadError::wrong_type, "the snapshot is not of a ",
                                   names[static_cast<int>(expected.kind)]);
        }
        return detail::compare_labels(found, expected);
    }
};

} // namespace stable_list::detail

#endif // STABLE_LIST_SAVING_ENVELOPE_HPP
